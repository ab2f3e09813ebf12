// Package ask answers questions about a kernel with a language model, and holds
// the answer to that kernel.
//
// [Retrieve] finds the definitions that a question is about. [Ask] fits them into
// the model's context, streams the answer, and has [Verify] check each path and
// symbol in it. [Save] makes the answer a document whose citations are confirmed.
//
// What is verified is that the things which an answer names exist. What it says
// about them is still the model's word.
package ask
