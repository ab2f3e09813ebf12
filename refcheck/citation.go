package refcheck

import "cmp"

// Schema is the newest format of refs files, and the one that new files get.
const Schema = 2

// A Watch says which hash decides whether a citation has changed.
type Watch string

// The values of a citation's watch key. With none, a citation that names a
// definition watches that, and any other watches its lines.
const (
	WatchLines      Watch = "lines"
	WatchDefinition Watch = "definition"
)

// A Citation is one [[references]] entry of a refs file.
type Citation struct {
	ID     string
	Path   string // in the kernel, slash-separated
	Symbol string // a definition, in any form that symbols.ParseQuery reads
	Anchor string // text on one line, looked for inside Symbol if that is set
	When   string // an #if condition, to choose between definitions of one name
	Watch  Watch
	Note   string

	// Confirming writes these.
	Kernel    string
	Confirmed bool
	Line      int
	Context   string // see ContextHash
	Body      string // see BodyHash

	// Schema is that of its file, which decides how Context is computed.
	// Zero means the newest.
	Schema int

	malformed bool // Parse found a problem that leaves its meaning open
}

func (c Citation) schema() int { return cmp.Or(c.Schema, Schema) }

// A Status is the verdict on a citation.
type Status string

// The verdicts.
const (
	OK          Status = "ok"          // as confirmed, wherever in its file it now stands
	Unconfirmed Status = "unconfirmed" // it resolves, but has no hash yet
	Unchecked   Status = "unchecked"   // its file is not in this tree or cannot be read, or the entry is malformed
	Changed     Status = "changed"     // still there, and the code has changed
	Ambiguous   Status = "ambiguous"   // more than one match
	Relocated   Status = "relocated"   // found unchanged in another file; only Upgrade says this
	Gone        Status = "gone"        // not there
)

// Fails reports whether the status fails a check. Unconfirmed and Unchecked fail only a strict one.
func (s Status) Fails(strict bool) bool {
	return s != OK && (strict || s != Unconfirmed && s != Unchecked)
}
