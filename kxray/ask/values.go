package ask

import (
	"fmt"

	"github.com/kxray/kxray/kxray/live"
)

// A Value is something that was read from a running kernel or a dump.
type Value struct {
	Expression string `json:"expression"`
	Text       string `json:"value"` // its type, and the value as C would write it
}

// ReadValues reads expressions for a [Request]. A per-CPU variable gives a Value for each CPU.
func ReadValues(k *live.Kernel, expressions []live.Expression) ([]Value, error) {
	var values []Value
	for _, e := range expressions {
		readings, err := k.Evaluate(e)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e, err)
		}
		for _, r := range readings {
			v := Value{e.String(), fmt.Sprintf("(%s) %s", r.Type, r.Snapshot)}
			if r.CPU >= 0 {
				v.Expression += fmt.Sprintf(" on CPU %d", r.CPU)
			}
			values = append(values, v)
		}
	}
	return values, nil
}
