package review_test

import (
	"crypto/sha256"
	"encoding/base64"
	"html"
	"strings"
	"testing"

	"github.com/kxray/kxray/internal/review"
	"github.com/kxray/kxray/kxray"
	"github.com/kxray/kxray/kxray/gates/markers"
	"github.com/kxray/kxray/refcheck"
)

func TestTextFromDocumentsAndCodeStaysText(t *testing.T) {
	const markup = `"></pre></script><img src=x>&amp;`
	data, err := review.Page(&kxray.Report{
		From: &kxray.TreeInfo{Version: markup},
		Citations: []kxray.Citation{{
			ID: markup, Path: markup, Symbol: markup, File: markup, Reason: markup, Command: markup, Diff: "+" + markup,
			Outcome: refcheck.OutcomeChanged, Sentences: []markers.Use{{File: markup, Sentence: markup}},
		}},
		Findings: []kxray.Finding{{Reference: markup, Message: markup, File: markup}},
	})
	page := string(data)
	if err != nil || strings.Contains(page, "<img") || strings.Count(page, "</script>") != 1 {
		t.Fatalf("%v\n%s", err, page)
	}
	if got := strings.Count(html.UnescapeString(page), markup); got != 13 {
		t.Errorf("the text stands whole %d times, want 13", got)
	}
	// A browser runs the page's script only if the policy has the hash of its exact bytes.
	sum := sha256.Sum256([]byte(page[strings.Index(page, "<script>")+len("<script>") : strings.Index(page, "</script>")]))
	if !strings.Contains(html.UnescapeString(page), "script-src 'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'") {
		t.Error("the page's policy forbids its own script")
	}
}
