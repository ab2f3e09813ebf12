package cpp

import (
	"strings"
	"sync"
)

// The families that plain expansion gets wrong are those whose header is
// included several times over, each time with other definitions.

// isTraceStage reports whether a macro is one of the many meanings that
// include/trace gives to TRACE_EVENT and its relatives. They all apply, one
// after another, and a driver's stub of the same name does not replace them.
func (m *Macro) isTraceStage() bool {
	return strings.HasPrefix(m.Path, "include/trace/") && !strings.HasPrefix(m.Path, "include/trace/events/")
}

// isTracing reports whether the #if around a macro may only tell those passes apart.
func (m *Macro) isTracing() bool { return m.isTraceStage() || m.Path == "include/linux/tracepoint.h" }

// lsmHook is defined by each file that includes the list of hooks. Only the one
// of BPF makes functions of them.
const lsmHook = "LSM_HOOK"

// rules stand in for macros that the tree does not define where they are used,
// or at all, as in a partial tree.
var rules = sync.OnceValue(func() map[string][]*Macro {
	const tracepoint = " static inline void trace_##event(void) {}"
	all := map[string][]*Macro{}
	for _, m := range []*Macro{
		{Name: lsmHook, When: "defined(CONFIG_BPF_LSM)", Text: "(type, value, hook, ...) type bpf_lsm_##hook(__VA_ARGS__) {}"},
		{Name: lsmHook, When: "!defined(CONFIG_BPF_LSM)", Text: "(...)"},
		{Name: "TRACE_EVENT", Text: "(event, ...)" + tracepoint},
		{Name: "TRACE_EVENT_CONDITION", Text: "(event, ...)" + tracepoint},
		{Name: "DEFINE_EVENT", Text: "(class, event, ...)" + tracepoint},
	} {
		all[m.Name] = append(all[m.Name], m)
	}
	return all
})
