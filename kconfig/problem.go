package kconfig

import "strconv"

// A Pos is a line of a file. A Kconfig file's path counts from the top of the tree.
type Pos struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// String is "path:line".
func (p Pos) String() string { return p.Path + ":" + strconv.Itoa(p.Line) }

// A Code is a kind of [Problem].
type Code string

// The kinds of problem.
const (
	CodeSyntax Code = "syntax" // a line that cannot be read
	CodeLimit  Code = "limit"  // input past one of the stated limits
	CodeSource Code = "source" // a "source" line that loops, leaves the tree or names no file
	CodeMacro  Code = "macro"  // a macro that cannot be expanded, or an $(error-if) that holds
)

// A Problem is something wrong in a Kconfig file or a configuration. It is also
// the error for input that cannot be read any further.
type Problem struct {
	Pos
	Code    Code   `json:"code"`
	Message string `json:"message"`
}

func (p Problem) Error() string { return p.Pos.String() + ": " + p.Message }
