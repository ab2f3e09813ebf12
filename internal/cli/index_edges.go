package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kxray/kxray/source"
	"github.com/kxray/kxray/source/graph"
	"github.com/kxray/kxray/source/symbols"
)

// An edgeAnswer is an edge in JSON. Its name, kind, path and line are those of the
// answer: the caller and the line of its call, or the callee and its definition.
type edgeAnswer struct {
	Name       string         `json:"name"`
	Kind       symbols.Kind   `json:"kind,omitempty"`
	Path       string         `json:"path"`
	Line       int            `json:"line"`
	Edge       graph.EdgeKind `json:"edge"`
	From       edgeEnd        `json:"from"`
	SiteLine   int            `json:"site_line"`
	To         edgeEnd        `json:"to"`
	Candidates int            `json:"candidates"`
	Via        []string       `json:"via,omitempty"`
	Field      string         `json:"field,omitempty"`
	When       string         `json:"when,omitempty"`
	Kbuild     string         `json:"kbuild,omitempty"`
	Uncertain  bool           `json:"uncertain,omitempty"`
}

type edgeEnd struct {
	Name string `json:"name"`
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
}

// newEdgeAnswer answers with the edge's target if forward is set, and else with its source.
func newEdgeAnswer(e graph.Edge, forward bool) edgeAnswer {
	answer := edgeAnswer{
		Name: e.From.Name, Kind: e.From.Kind, Path: e.From.Path, Line: e.Line, Edge: e.Kind,
		From: edgeEnd{e.From.Name, e.From.Path, e.From.Line}, SiteLine: e.Line, To: edgeEnd{e.To.Name, e.To.Path, e.To.Line},
		Candidates: e.Candidates, Via: e.Via, Field: e.Field, When: e.When.String(), Kbuild: e.From.Kbuild, Uncertain: e.Uncertain,
	}
	if forward {
		answer.Name, answer.Kind = e.To.Name, e.To.Kind
		if e.To.Path != "" {
			answer.Path, answer.Line = e.To.Path, max(1, e.To.Line)
		}
	}
	return answer
}

// An edgeQuery is what tells callers, callees and users apart.
type edgeQuery struct {
	forward bool
	none    string // says of %s that it has no such edges
	find    func(ctx context.Context, index *graph.Index, symbol string) ([]graph.Edge, error)
}

func namesSourceFile(arg string) bool { return symbols.CanParse(strings.Trim(arg, `<>"`)) }

func namesField(arg string) bool {
	return !namesSourceFile(arg) && !strings.Contains(arg, ":") && (strings.Contains(arg, ".") || strings.Contains(arg, "->"))
}

func (a *app) callersCommand() *cobra.Command {
	return a.edgeCommand(&cobra.Command{
		Use:   "callers NAME...",
		Short: "List the calls of a function, also through macros",
		Long: `Callers lists each line on which a function calls NAME, itself or through macros.
For calls through a pointer, see which field holds it: kxray users NAME`,
		Example: "  kxray callers vfs_write\n  kxray callers --config .config mm/shmem.c:shmem_get_inode",
	}, edgeQuery{none: "nothing calls %s by name; to see what else refers to it, use: kxray users", find: func(ctx context.Context, x *graph.Index, name string) ([]graph.Edge, error) {
		return x.Callers(ctx, name)
	}})
}

func (a *app) calleesCommand() *cobra.Command {
	return a.edgeCommand(&cobra.Command{
		Use:   "callees NAME...",
		Short: "List what a function calls, also through macros",
		Long: `Callees lists the functions and macros that NAME calls, and the functions that
those macros lead to. Given a file, it lists what that includes.`,
		Example: "  kxray callees vfs_write\n  kxray callees --direct --arch x86_64 schedule",
	}, edgeQuery{forward: true, none: "%s calls nothing by name", find: func(ctx context.Context, x *graph.Index, name string) ([]graph.Edge, error) {
		if namesSourceFile(name) {
			return x.Included(ctx, name)
		}
		return x.Callees(ctx, name)
	}})
}

func (a *app) usersCommand() *cobra.Command {
	return a.edgeCommand(&cobra.Command{
		Use:   "users NAME...",
		Short: "List what uses a struct or any other name, fills a field, or includes a file",
		Long: `Users lists the definitions that name a struct, a variable, a constant or a function.
Given STRUCT.FIELD or .FIELD, it lists the functions that are put into that
field. Given a file, it lists those that include it.`,
		Example: "  kxray users 'struct kiocb'\n  kxray users file_operations.write_iter\n  kxray users linux/shmem_fs.h",
	}, edgeQuery{none: "nothing uses %s", find: func(ctx context.Context, x *graph.Index, name string) ([]graph.Edge, error) {
		switch {
		case namesSourceFile(name):
			return x.Includers(ctx, name)
		case namesField(name):
			return x.Fillers(ctx, name)
		}
		return x.Users(ctx, name)
	}})
}

func (a *app) edgeCommand(cmd *cobra.Command, query edgeQuery) *cobra.Command {
	var o indexOptions
	var direct bool
	cmd.Long += "\n\n" + symbolHelp
	cmd.Args = cobra.MinimumNArgs(1)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args, err := a.arguments(args)
		if err != nil {
			return err
		}
		return a.askIndex(cmd.Context(), &o, func(q indexQuestion) error {
			return a.listEdges(cmd.Context(), &o, q, query, joinKindWords(args), direct)
		})
	}
	o.flags(cmd)
	cmd.Flags().BoolVar(&direct, "direct", false, "leave out what is reached through the body of a macro")
	return cmd
}

func (a *app) listEdges(ctx context.Context, o *indexOptions, q indexQuestion, query edgeQuery, names []string, direct bool) error {
	found := make([][]graph.Edge, len(names))
	var reasons []string
	for i, name := range names {
		if name = q.symbol(name); namesSourceFile(name) {
			name = treePath(q.tree, name)
		}
		edges, err := query.find(ctx, q.index, name)
		if found[i] = edges; direct {
			found[i] = slices.DeleteFunc(edges, func(e graph.Edge) bool { return len(e.Via) > 0 })
		}
		if err == nil && len(found[i]) == 0 {
			var why string
			why, err = q.whyNoEdges(ctx, name, query)
			reasons = append(reasons, why)
		}
		if err != nil {
			return err
		}
	}
	answers := []edgeAnswer{}
	for i, edges := range found {
		if !o.json() {
			a.printEdges(edges, query.forward)
			continue
		}
		answers = slices.Grow(answers, len(edges))
		for _, e := range edges {
			answers = append(answers, newEdgeAnswer(e, query.forward || namesField(names[i])))
		}
	}
	if o.json() {
		if err := printJSON(a, answers); err != nil {
			return err
		}
	}
	if q.tree.State() == source.Partial && len(reasons) == 0 {
		a.notef("this tree is partial, so the kernel may have more")
	}
	return a.unanswered(reasons)
}

func (q indexQuestion) whyNoEdges(ctx context.Context, name string, query edgeQuery) (why string, err error) {
	switch {
	case namesField(name):
		why = "no function is put into " + name
	case namesSourceFile(name):
		why = "no #include is found for " + name
	default:
		if why, err = q.whyUndefined(ctx, name); why != "" {
			return why, err
		}
		why = fmt.Sprintf(query.none, name)
	}
	return why + textIf(q.tree.State() == source.Partial, " (this tree is partial)"), err
}

// printEdges prints one line for each place and name. If forward is set it says where the target is.
func (a *app) printEdges(edges []graph.Edge, forward bool) {
	for i := range edges {
		e := &edges[i]
		if i > 0 && e.Candidates > 1 && e.Line == edges[i-1].Line && e.To.Name == edges[i-1].To.Name && e.Field == edges[i-1].Field &&
			e.From.Name == edges[i-1].From.Name && e.From.Path == edges[i-1].From.Path {
			continue
		}
		line := e.From.Path + ":" + strconv.Itoa(e.Line) + ": "
		if e.Kind != graph.Includes {
			line += e.From.String() + " "
		}
		if e.Kind == graph.Fills {
			line += "fills " + e.Field + " with " + e.To.Name
		} else {
			line += string(e.Kind) + " " + e.To.String()
		}
		switch {
		case e.To.Path == "":
			line += " (not in the tree)"
		case !forward:
		case e.Candidates > 1 && e.Kind != graph.Includes:
			line += fmt.Sprintf(" (%d definitions)", e.Candidates)
		case e.To.Line > 0:
			line += fmt.Sprintf(" (%s:%d)", e.To.Path, e.To.Line)
		}
		a.printf("%s%s\n", line, bracketed(
			textIf(len(e.Via) > 0, "via "+strings.Join(e.Via, " > ")), textIf(len(e.When) > 0, "#if "+e.When.String()),
			textIf(e.Uncertain, "may not be compiled"),
		))
	}
}

func (a *app) callPathCommand() *cobra.Command {
	var o indexOptions
	var depth uint
	cmd := &cobra.Command{
		Use:     "path FROM TO",
		Aliases: []string{"callpath"},
		Short:   "Find a shortest chain of calls from one function to another",
		Long: `Path follows calls by name, also through macros, but not through function pointers.
Give --config, or a chain may mix code that no one kernel holds.

` + symbolHelp,
		Example: "  kxray path --config .config sys_write rw_verify_area",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.askIndex(cmd.Context(), &o, func(q indexQuestion) error {
				return a.callPath(cmd.Context(), &o, q, q.symbol(args[0]), q.symbol(args[1]), int(depth))
			})
		},
	}
	o.flags(cmd)
	cmd.Flags().UintVar(&depth, "depth", 12, "the most calls in a chain")
	return cmd
}

func (a *app) callPath(ctx context.Context, o *indexOptions, q indexQuestion, from, to string, depth int) error {
	chain, err := q.index.CallPath(ctx, from, to, depth)
	if err != nil {
		return err
	}
	var reasons []string
	if chain == nil {
		noFrom, err := q.whyUndefined(ctx, from)
		noTo, failed := q.whyUndefined(ctx, to)
		if err := cmp.Or(err, failed); err != nil {
			return err
		}
		reasons = []string{cmp.Or(noFrom, noTo, fmt.Sprintf("no chain of up to %d calls by name leads from %s to %s%s",
			depth, from, to, textIf(q.tree.State() == source.Partial, " in this partial tree")))}
	}
	if !o.json() {
		a.printEdges(chain, true)
		return a.unanswered(reasons)
	}
	answers := []edgeAnswer{}
	for _, e := range chain {
		answers = append(answers, newEdgeAnswer(e, true))
	}
	return cmp.Or(printJSON(a, answers), a.unanswered(reasons))
}
