// Package refcheck checks citations of kernel code, and keeps the files that hold them.
//
// A [Citation] names a place in the kernel by a definition, by text on one line,
// or by both. Confirming it records a hash of the code at that place. From then
// on [Check] tells whether the code is as it was, wherever in its file it has
// moved to.
//
// There are two hashes. [ContextHash] covers seven lines, and suits a sentence
// about one statement. [BodyHash] covers a whole definition without its comments
// and layout, and suits a sentence about what a function does.
//
// [Parse] reads a refs file, and [File.Confirm] returns it with the hashes
// recorded. The package writes no file itself.
package refcheck
