package search

import (
	"math"
	"slices"
)

// rerank weighs what is too dear to know of every document: how well the name and
// the summary fit the query, and whether its neighbours in the call graph match too.
func (x *Index) rerank(q *query, list []candidate) {
	w := &x.weights
	for i := range list {
		c := &list[i]
		name := stems(c.name)
		explained, covers := q.fit(name)
		c.score += w.nameExplained*explained + w.nameCovers*covers + w.phrase*max(q.inOrder(name), q.inOrder(stems(c.summary)))
	}
	slices.SortFunc(list, byScore)

	// A mechanism is several functions that call each other, mostly in one file.
	// A chance match stands alone.
	place := make(map[int]int, len(list))
	for i, c := range list {
		place[c.doc] = i
	}
	vote := func(i int) float64 { return math.Exp(4 * (list[i].score - list[0].score)) }
	callers, callees, byFile := make([]float64, len(list)), make([]float64, len(list)), map[int]float64{}
	for i, c := range list {
		byFile[c.file] += vote(i)
		for _, doc := range c.uses {
			if j, ok := place[doc]; ok && j != i && x.traitsOf(doc)[traitFlags]&flagCode != 0 {
				callers[j] += vote(i) / (1 + logCount(x.traitsOf(doc)[traitUsers]))
				callees[i] += vote(j)
			}
		}
	}
	for i := range list {
		list[i].score += w.callers*math.Log1p(2*callers[i]) + w.callees*math.Log1p(2*callees[i]) + w.file*math.Log1p(byFile[list[i].file])
	}
	slices.SortFunc(list, byScore)
}

// stands is the weight with which a term stands for the concept, or 0.
func (c *concept) stands(term string) float64 {
	for _, a := range c.aliases {
		if a.term == term {
			return math.Sqrt(a.weight)
		}
	}
	return 0
}

// fit returns the share of a name that the query explains, and the share of the query that the name covers.
func (q *query) fit(name []string) (explained, covers float64) {
	byPart := make([]float64, len(name))
	for _, c := range q.concepts {
		best := 0.0
		for i, part := range name {
			weight := c.stands(part)
			best, byPart[i] = max(best, weight), max(byPart[i], weight)
		}
		covers += best * c.idf / q.totalIDF
	}
	for _, weight := range byPart {
		explained += weight / float64(len(name))
	}
	return explained, covers
}

// inOrder is the share of the query's neighbouring words that are neighbours in a text too.
func (q *query) inOrder(text []string) float64 {
	share := 0.0
	for i := 1; i < len(q.concepts); i++ {
		first, second, best := &q.concepts[i-1], &q.concepts[i], 0.0
		for j := 1; j < len(text); j++ {
			best = max(best, first.stands(text[j-1])*second.stands(text[j]))
		}
		share += best / float64(len(q.concepts)-1)
	}
	return share
}
