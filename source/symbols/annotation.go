package symbols

// IsAnnotation reports whether a word is one of the kernel's annotations, such as
// __init or __user, which a parser of plain C would take for a type or a name.
// Arguments is set if parentheses after it are its own.
func IsAnnotation(word []byte) (annotation, arguments bool) {
	switch string(word) {
	case "const", "volatile", "register", "restrict", "inline", "if", "else", "for", "while", "do", "switch", "return", "sizeof":
		return false, false
	}
	c := classify(word)
	return c == qualifier || c == attribute, c == attribute
}
