// Package search finds the definitions that a question in plain words is about,
// offline and with no model.
//
// # Ranking
//
// A definition is a document of five fields: its name, the first sentence of the
// comment above it, the rest of that comment, the comments and strings inside it,
// and its code. Identifiers are split into words, and words are stemmed.
//
//  1. BM25F scores every document, with its file's path as one more field. A word
//     also matches what names use in its place ("pkt", "irq", "cow"). Those aliases
//     are learned from the tree, so this package knows no kernel vocabulary.
//  2. A document's standing is added: how many folders use it and its file, whether
//     it is a function, whether it is a driver's or a test's.
//  3. The best few hundred are ranked again by how well their names fit, and by
//     whether their callers and callees match too.
//
// # The index
//
// It is one file, apart from the index of [github.com/kxray/kxray/source/graph],
// so that neither waits for the other. It is a cache: whatever a search reads of it
// is checksummed, and one that cannot be used is built again.
package search
