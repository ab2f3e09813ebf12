// Package parallel spreads work on a list over all cores.
package parallel

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Map returns f of each item, in the order of the items.
func Map[T, R any](items []T, f func(T) R) []R {
	results := make([]R, len(items))
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(items)) {
		group.Go(func() {
			for i := int(next.Add(1) - 1); i < len(items); i = int(next.Add(1) - 1) {
				results[i] = f(items[i])
			}
		})
	}
	group.Wait()
	return results
}

// Each calls f for each item until ctx ends, and returns ctx's error.
func Each[T any](ctx context.Context, items []T, f func(T)) error {
	Map(items, func(item T) struct{} {
		if ctx.Err() == nil {
			f(item)
		}
		return struct{}{}
	})
	return ctx.Err()
}

// A Memo computes each key's value once, however many goroutines ask. The zero Memo is ready for use.
type Memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]func() V
}

// Get returns the value of a key, which the first call computes.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	m.mu.Lock()
	value := m.values[key]
	if value == nil {
		if m.values == nil {
			m.values = map[K]func() V{}
		}
		value = sync.OnceValue(compute)
		m.values[key] = value
	}
	m.mu.Unlock()
	return value()
}
