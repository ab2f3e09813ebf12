// Package maintainers reads the kernel's MAINTAINERS file, and says which of its
// sections cover a path, a text or a patch.
//
// The answers are those of scripts/get_maintainer.pl, which differ from what the
// patterns suggest to someone who knows shell globs; [Covers] has the rules.
//
// A [Book] read from an excerpt is marked Partial. An empty answer from it means
// "not in this excerpt", and [Book.Contacts] says so with [ErrNotInExcerpt].
package maintainers
