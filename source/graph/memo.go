package graph

import "sync"

// A memo keeps what queries have worked out for later ones. It forgets
// everything once it weighs too much. The zero memo is empty.
type memo[K comparable, V any] struct {
	mu     sync.Mutex
	values map[K]V
	weight int
}

// maxWeight is roughly in bytes.
const maxWeight = 128 << 20

func (m *memo[K, V]) get(key K) (V, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	value, ok := m.values[key]
	return value, ok
}

func (m *memo[K, V]) put(key K, value V, weight int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.weight += weight; m.values == nil || m.weight > maxWeight {
		m.values, m.weight = map[K]V{}, weight
	}
	m.values[key] = value
}
