package mention_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kxray/kxray/internal/kerneltest"
	"github.com/kxray/kxray/internal/mention"
	"github.com/kxray/kxray/internal/prose"
	"github.com/kxray/kxray/source"
)

var kernel = kerneltest.Files{
	"fs/names.c":                  "static int may_drop(void)\n{\n\treturn helper() + count;\n}\n/* only_in_comment() */\n",
	"fs/other.c":                  "int helper(void) { }\nstruct box { int (*member)(void); };\n",
	"fs/Kconfig":                  "config BOX_FS\n\ttristate\n\nmenuconfig\tWATCH_ALL\n",
	"mm/map.c":                    "SYSCALL_DEFINE1(brk, long, a) { }\n",
	"include/linux/fs.h":          "int declared(void);\nFLAG(Dirty, dirty)\nEXPORT_SYMBOL(sent);\n",
	"include/uapi/linux/fuse.h":   "",
	"include/asm-generic/io.h":    "",
	"arch/x86/mm/fault.c":         "void fault(void) { }\n",
	"arch/arm/mm/fault.c":         "",
	"arch/x86/boot/.gitignore":    "/setup.h\n",
	"net/filter/xt_MARK.c":        "",
	"scripts/tool.c":              "",
	"Documentation/net/intro.rst": "",
	"Documentation/dt/ti,a.yaml":  "",
}.Whole()

// judged is each mention of a text, with its state, and the suggestion if there is one.
func judged(t *testing.T, tree *source.Tree, format prose.Format, text string, opts mention.Options) string {
	t.Helper()
	mentions := mention.Find(prose.Parse(format, []byte(text)), opts)
	verdicts, err := mention.NewJudge(tree, nil).Judge(t.Context(), mentions)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for i, v := range verdicts {
		if m := mentions[i]; !strings.HasPrefix(text[m.Offset:], m.Text) {
			t.Errorf("%q is not at offset %d of %q", m.Text, m.Offset, text)
		}
		got = append(got, strings.TrimSpace(string(v.State)+" "+v.Instead))
	}
	return strings.Join(got, "; ")
}

var cases = [][2]string{
	{"See fs/names.c, (`fs/other.c`) and **mm/map.c**.", "alive; alive; alive"},
	{"fs/names.c,fs/other.c 见fs/names.c。 linux/fs/names.c _fs/names.c_", "alive; alive; alive; alive; alive"},
	{"fs/example.c fs/name.c fs/unheard.c", "foreign; dead fs/names.c; dead"},
	{"net/filter/xt_mark.c", "dead net/filter/xt_MARK.c"},
	{"fs/names.c:may_drop() fs/names.c:may_drop fs/other.c:struct box fs/names.c: may_drop()", "alive; alive; alive; alive"},
	{"fs/names.c:may_dorp()", "dead fs/names.c:may_drop()"},
	{"fs/names.c:helper() is only called there", "dead fs/other.c:helper()"},
	{"fs/names.c:only_in_comment()", "dead"},
	{"include/linux/fs.h:declared() fs/other.c:member fs/names.c:count", "alive; alive; alive"},
	{"include/linux/fs.h:PageDirty() include/linux/fs.h:PageClean() include/linux/fs.h:__sent()", "alive; dead; dead"},
	{"mm/map.c:sys_brk() mm/map.c:SYSCALL_DEFINE1(brk)", "alive; alive"},
	{"fs/names.c:may_*() fs/names.c:may_[ab]()", "alive; alive"},
	{"fs/names.c:5 fs/names.c:6 fs/names.c:2-4", "alive; dead; alive"},
	{"<linux/fs.h> linux/fuse.h asm/io.h linux/gone.h", "alive; alive; alive; dead"},
	{"include/linux/fuse.h", "dead include/uapi/linux/fuse.h"},
	{"mm/fault.c mm/fault.c:fault()", "alive; alive"},
	{"Documentation/net/intro.txt Documentation/dt/ti,a.yaml[1]", "dead Documentation/net/intro.rst; alive"},
	{"fs/*.c arch/*/mm/fault.c fs/names.[ch] fs/zz*.c", "alive; alive; alive; dead"},
	{"include/generated/a.h arch/x86/boot/setup.h arch/x86/boot/bzImage fs/names.o", "foreign; foreign; foreign; foreign"},
	{"block/char, kernel/user, net/if.h, drivers/foo/x.c", "foreign; foreign; foreign; foreign"},
	{"and/or /lib/x.c ./scripts/mine.sh src/fs/x.c $D/fs/x.c arch/<a>/x.c fs/{a,b}.c Documentation/a_{b,c} net/http/server.go", "foreign"},

	{"CONFIG_BOX_FS=m CONFIG_BOX_FS_MODULE CONFIG_WATCH_* **CONFIG_WATCH_ALL** _CONFIG_BOX_FS_", "alive; alive; alive; alive; alive"},
	{"CONFIG_BOX_SF CONFIG_box_fs CONFIG_GONE_*", "dead CONFIG_BOX_FS; dead CONFIG_BOX_FS; dead"},
	{"Now create `fs/mine.c`, set register CONFIG_GAIN, and see arch/mm/fault.c.\n#ifdef CONFIG_MINE", "foreign; foreign; alive; foreign"},
	{`fs/names.c:may\_drop() CONFIG_BOX\_FS net/filter/xt\_MARK.c _fs/names.c:may_drop_ fs/names.c:L2 <code>fs/gone.c</code>`, "alive; alive; alive; alive; alive; dead"},
	{"_https://github.com/torvalds/linux/blob/master/fs/names.c_ CONFIG_GONE CONFIG_GONE_TOO <!-- kxray:ignore(CONFIG_GONE) -->", "alive; dead"},
	{"fs/Kconfig:BOX_FS fs/Kconfig:CONFIG_BOX_FS fs/Kconfig:GONE fs/Kconfig:99", "alive; alive; dead; dead"},
	{"CONFIG_FOO CONFIG_ARCH_xxx $CONFIG_HOME MY_CONFIG_X CONFIG_ http://h/CONFIG_X", "foreign; foreign"},

	{"[a](https://elixir.bootlin.com/linux/latest/source/fs/names.c#L2).", "alive"},
	{"https://elixir.bootlin.com/linux/v6.12.1/source/fs/nams.c", "dead fs/names.c"},
	{"https://elixir.bootlin.com/linux/v6.12.1/source/fs/names.c#L99", "dead"},
	{"https://elixir.bootlin.com/linux/v5.4/source/fs/gone.c https://github.com/torvalds/linux/blob/0123abc/fs/gone.c", "pinned; pinned"},
	{"https://elixir.bootlin.com/linux/latest/A/ident/helper https://elixir.bootlin.com/linux/latest/ident/gone", "alive; dead"},
	{"<https://github.com/torvalds/linux/blob/master/fs/gone.c> https://github.com/torvalds/linux/tree/master/fs", "dead; alive"},
	{"https://git.kernel.org/pub/scm/linux/kernel/git/stable/linux.git/tree/fs/gone.c?h=linux-6.12.y#n1", "dead"},
	{"https://git.kernel.org/pub/scm/linux/kernel/git/torvalds/linux.git/tree/fs/gone.c?h=master&id=0123abc", "pinned"},
	{"https://example.org/a_(b)/fs/gone.c https://github.com/someone/linux/blob/master/fs/gone.c", ""},

	{"```\nfs/gone.c CONFIG_GONE\n```\n\n<!-- fs/gone.c -->\ngone() struct gone_now", ""},
	{"fs/gone.c <!-- kxray:ignore -->\nfs/gone.c", "dead"},
	{"<!-- kxray:ignore-next -->\n\nfs/gone.c\nfs/gone.c", "dead"},
	{"fs/gone.c CONFIG_GONE <!-- kxray:ignore(fs/gone.c) -->", "dead"},
	{"fs/gone.c\n<!-- kxray:ignore-file -->\nfs/gone.c", ""},
	{"Write `kxray:ignore` for fs/gone.c", "dead"},
}

func TestWhatIsAReferenceAndWhetherItLives(t *testing.T) {
	tree := kernel.Tree(t)
	for _, c := range cases {
		if diff := cmp.Diff(c[1], judged(t, tree, prose.Markdown, c[0], mention.Options{})); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c[0], diff)
		}
	}
}

func TestBareSymbolsAreOptIn(t *testing.T) {
	text := "helper() member() __x64_sys_brk() ``struct box`` :c:func:`may_drop` only_in_comment() struct gone_now, the struct holds x.method() *_init()"
	want := "alive; alive; alive; alive; alive; dead; dead"
	if diff := cmp.Diff(want, judged(t, kernel.Tree(t), prose.RST, text, mention.Options{Symbols: true})); diff != "" {
		t.Error(diff)
	}
}

func TestTheKernelsOwnDocumentsAreReadAsItsScriptReadsThem(t *testing.T) {
	text := ":doc:`intro` :doc:`text </net/gone>` :external+x:doc:`far`::\n\n  Documentation/gone.rst fs/gone.c\n"
	if diff := cmp.Diff("alive; dead; dead", judged(t, kernel.Tree(t), prose.RST, text, mention.Options{KernelPath: "Documentation/net/a.rst"})); diff != "" {
		t.Error(diff)
	}
}

func TestAPartialTreeCallsNothingDeadThatItCannotSee(t *testing.T) {
	tree := kerneltest.Files{"fs/names.c": kernel["fs/names.c"], "mm/map.c.excerpt": "int a;\n"}.Tree(t)
	text := "fs/names.c fs/gone.c CONFIG_GONE mm/map.c:gone() mm/map.c:99 gone_too() fs/names.c:gone()"
	if diff := cmp.Diff("alive; unknown; unknown; unknown; unknown; unknown; dead", judged(t, tree, prose.Plain, text, mention.Options{Symbols: true})); diff != "" {
		t.Error(diff)
	}
}

func FuzzFindAndJudge(f *testing.F) {
	for _, c := range cases {
		f.Add(uint8(prose.Markdown), c[0])
	}
	tree := kernel.Tree(f)
	f.Fuzz(func(t *testing.T, format uint8, text string) {
		judged(t, tree, prose.Format(format%4), text, mention.Options{Symbols: true, Identifiers: true, KernelPath: "Documentation/a.rst"})
	})
}
