package prose

import "go/token"

// A File is a document of a project, as the gates pass it among themselves.
type File struct {
	*Doc
	Name string // slash-separated, from the project's root
	Pos  func(offset int) token.Pos
	Line func(offset int) int
}
