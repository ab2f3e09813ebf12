package ifexpr

import "testing"

var env = Env{Arch: "x86", Value: func(symbol string) (string, bool) {
	return map[string]string{"CONFIG_Y": "y", "CONFIG_M": "m", "CONFIG_N": "n", "CONFIG_HZ": "250", "CONFIG_64BIT": "y"}[symbol], true
}}

var cases = map[string]Truth{
	"defined(CONFIG_Y)": True, "defined CONFIG_M": False, "defined(CONFIG_M_MODULE)": True, "!defined(CONFIG_N)": True,
	"IS_ENABLED(CONFIG_M)": True, "IS_BUILTIN(CONFIG_M)": False, "IS_MODULE(CONFIG_M)": True, "IS_REACHABLE(CONFIG_M)": Unknown,
	"IS_SET(CONFIG_HZ)": True, "IS_ENABLED(CONFIG_HZ)": False, "CONFIG_HZ > 100 + 2 * 50": True, "CONFIG_ABSENT == 0": True,
	"DEBUG": Unknown, "!DEBUG": Unknown, "DEBUG || CONFIG_Y": True, "DEBUG && CONFIG_N": False, "DEBUG ? 1 : 1": True,
	"ARCH(x86) && !ARCH(arm)": True, "BITS_PER_LONG == 0x40UL": True, `MAKE("$(a (b)") || 0`: Unknown, "~0 < 0": True,
	"1 / 0": Unknown, "(1": Unknown, "1 1": Unknown, "": Unknown,
}

func TestEval(t *testing.T) {
	for expr, want := range cases {
		if got := env.Eval(expr); got != want {
			t.Errorf("%s = %d, want %d", expr, got, want)
		}
	}
}

// FuzzEval wants that knowing more never turns an answer over.
func FuzzEval(f *testing.F) {
	for expr := range cases {
		f.Add(expr)
	}
	f.Fuzz(func(t *testing.T, expr string) {
		if blind := (Env{}).Eval(expr); blind != Unknown && env.Eval(expr) != blind {
			t.Errorf("%s is %d with no configuration, and %d with one", expr, blind, env.Eval(expr))
		}
	})
}
