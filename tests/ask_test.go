package tests

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kxray/kxray/internal/modeltest"
)

// TestStoriesWithAModel runs the stories that need a model's server.
func TestStoriesWithAModel(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:           "stories/ask",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("KXRAY_CACHE", filepath.Join(env.WorkDir, ".cache"))
			env.Values[modelKey{}] = &runningModel{}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "kernel": kernel, "replace": replace, "model": startModel, "sent": sent},
	})
}

type modelKey struct{}

type runningModel struct{ *modeltest.Server }

// model API FILE [STOP] starts a server that answers with the text of FILE, and sets
// $URL. STOP is the API's reason for stopping, or "hang-up", or "bad-key".
func startModel(ts *testscript.TestScript, _ bool, args []string) {
	d := modeltest.Dialects[slices.IndexFunc(modeltest.Dialects, func(d modeltest.Dialect) bool { return d.API == args[0] })]
	text, stop := ts.ReadFile(args[1]), append(args, d.Stop)[2]
	reply := d.Says(text, stop)
	switch stop {
	case "hang-up":
		reply = modeltest.Dropped(d.Start(), d.Text(text))
	case "bad-key":
		reply = modeltest.Status(http.StatusUnauthorized, d.Fault("authentication_error", "no such key: "+ts.Getenv("ANTHROPIC_API_KEY")))
	}
	server := modeltest.Start()
	ts.Defer(server.Close)
	d.Serve(server, 2048, reply)
	ts.Setenv("URL", server.URL)
	ts.Value(modelKey{}).(*runningModel).Server = server
}

// sent TEXT wants a header or a body that the last server was sent to hold TEXT.
func sent(ts *testscript.TestScript, not bool, args []string) {
	var all strings.Builder
	for _, r := range ts.Value(modelKey{}).(*runningModel).Requests("") {
		ts.Check(r.Header.Write(&all))
		fmt.Fprintln(&all, r.Body)
	}
	if all.Len() == 0 || strings.Contains(all.String(), args[0]) == not {
		ts.Fatalf("the server was sent:\n%s", &all)
	}
}
