// Package fragments is the gate on kernel configurations that a project keeps:
// fragments, defconfigs and whole .config files. Each setting must name a symbol,
// and must survive.
//
// A fragment is tried on top of its architecture's defconfig. A comment can say otherwise:
//
//	# kxray: arch=arm64 base=allnoconfig
package fragments

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/kxray/kxray/kconfig"
	"github.com/kxray/kxray/kxray/gates"
	"github.com/kxray/kxray/source"
)

// Name is the gate's name.
const Name = "fragments"

// Rules lists what the gate reports.
func Rules() []gates.Rule {
	return []gates.Rule{
		{Code: "unreadable", Severity: gates.Error, Title: "a configuration cannot be read"},
		{Code: string(kconfig.CodeSyntax), Severity: gates.Error, Title: "a line that conf ignores"},
		{Code: string(kconfig.CodeUnknownSymbol), Severity: gates.Error, Title: "a setting for a symbol that the kernel does not have"},
		{Code: string(kconfig.CodeBadValue), Severity: gates.Error, Title: "a value that the symbol's type cannot hold"},
		{Code: string(kconfig.CodeLost), Severity: gates.Error, Title: "a setting that does not survive"},
		{Code: string(kconfig.CodeUnmetSelect), Severity: gates.Error, Title: "a setting that selects a symbol against its dependencies"},
		{Code: string(kconfig.CodeOverridden), Severity: gates.Warning, Title: "a setting that a later one contradicts"},
		{Code: string(kconfig.CodeUnchecked), Severity: gates.Warning, Title: "a setting that rests on an unknown probe or a missing file"},
	}
}

// Config is what the gate needs.
type Config struct {
	Root string // absolute
	Tree *source.Tree
}

// New returns the gate. It runs no probe.
func New(ctx context.Context, cfg Config) *analysis.Analyzer {
	return &analysis.Analyzer{
		Name: Name,
		Doc:  "check that the settings of kernel configuration fragments exist and survive",
		Run: func(pass *analysis.Pass) (any, error) {
			c := checker{ctx, pass, cfg, map[string]*kconfig.Model{}}
			for name := range gates.Files(pass, cfg.Root) {
				if err := c.file(name); err != nil {
					return nil, err
				}
			}
			return nil, nil
		},
	}
}

type checker struct {
	ctx  context.Context
	pass *analysis.Pass
	Config
	models map[string]*kconfig.Model
}

func isFileName(name string) bool {
	return strings.HasSuffix(name, "defconfig") || slices.Contains([]string{".config", ".cfg", ".fragment"}, path.Ext(name))
}

func (c checker) file(name string) error {
	if !isFileName(name) {
		return nil
	}
	f, stored := gates.ReadFile(c.pass, c.Root, name)
	// Other programs use these names too.
	if f == nil || !regexp.MustCompile(`(?m)^\s*(# )?CONFIG_\w+(=| is not set)`).Match(f.Text) {
		return nil
	}
	problems, err := c.check(name, stored, string(f.Text))
	if err := c.ctx.Err(); err != nil {
		return err
	}
	if p, ok := errors.AsType[kconfig.Problem](err); ok && p.Path == name {
		problems = []kconfig.Problem{p}
	} else if err != nil {
		problems = []kconfig.Problem{{Code: kconfig.CodeUnchecked, Message: fmt.Sprintf("these settings were not checked: %v", err)}}
	}
	for _, p := range problems {
		gates.Reportf(c.pass, f.At(p.Line, 1), string(p.Code), "%s", p.Message)
	}
	return nil
}

func (c checker) check(name string, stored []byte, content string) ([]kconfig.Problem, error) {
	config, err := kconfig.ParseConfig(name, stored)
	if err != nil {
		return nil, kconfig.Problem{Pos: kconfig.Pos{Path: name}, Code: kconfig.CodeSyntax, Message: err.Error()}
	}
	d, err := readDirective(name, content)
	if err != nil {
		return nil, err
	}
	arch := cmp.Or(d.arch, config.GuessArch(), kconfig.DefaultArch)
	if c.models[arch] == nil {
		if c.models[arch], err = kconfig.Load(c.ctx, c.Tree, kconfig.Options{Arch: arch}); err != nil {
			return nil, err
		}
	}
	m, configs := c.models[arch], []*kconfig.Config{config}
	if d.base != "none" && (d.base != "" || config.IsFragment()) {
		base, err := m.Base(kconfig.Mode(d.base), nil)
		if err != nil {
			return nil, err
		}
		configs = slices.Concat(base, configs)
	}
	r, err := m.Resolve(kconfig.Request{Configs: configs})
	if err != nil {
		return nil, err
	}
	return r.Check(config), nil
}

type directive struct{ arch, base string }

func readDirective(name, content string) (directive, error) {
	var d directive
	n := 0
	for line := range strings.Lines(content) {
		n++
		words, ok := strings.CutPrefix(strings.TrimLeft(line, "# \t"), "kxray:")
		if !ok {
			continue
		}
		for word := range strings.FieldsSeq(words) {
			switch key, value, _ := strings.Cut(word, "="); {
			case key == "arch" && value != "":
				d.arch = value
			case key == "base" && (value == "none" || slices.Contains(kconfig.Modes()[1:], kconfig.Mode(value))):
				d.base = value
			default:
				return d, kconfig.Problem{
					Pos: kconfig.Pos{Path: name, Line: n}, Code: kconfig.CodeSyntax,
					Message: fmt.Sprintf("%q means nothing here; write arch=NAME, or base= with none, defconfig, allnoconfig, allyesconfig or allmodconfig", word),
				}
			}
		}
	}
	return d, nil
}
