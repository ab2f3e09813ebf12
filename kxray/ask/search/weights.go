package search

// weights are all that is tuned. They were chosen on corpora/questions/tuning.jsonl,
// and must never be chosen by how they do on held-out.jsonl.
type weights struct {
	field      [numFields]float64 // what one occurrence counts for
	lengthNorm [numFields]float64 // BM25's b
	path       float64            // an occurrence in the file's path
	saturation float64            // BM25's k1

	alias, joined, initials float64

	// The rest are terms of a sum of logarithms, to which the text adds its own.
	users, fileUsers, folderUsers float64
	size                          float64
	isCode, isType                float64
	exported, commented           float64
	header                        float64
	driver, arch, outside         float64

	nameExplained, nameCovers float64
	phrase                    float64
	callers, callees, file    float64
}

func tunedWeights() weights {
	return weights{
		field:      [numFields]float64{inName: 2.5, inSummary: 2, inDoc: 0.65, inComment: 0.65, inCode: 0.5},
		lengthNorm: [numFields]float64{inName: 0.3, inSummary: 0.1, inDoc: 0.05, inComment: 0.1, inCode: 0.3},
		path:       2, saturation: 1.6,
		alias: 0.8, joined: 0.8, initials: 0.7,
		users: 0.04, fileUsers: 0.04, folderUsers: 0.04, size: 0.06, isCode: 0.25, isType: 0.1, exported: 0.02, commented: 0.02, header: -0.05,
		driver: -0.15, arch: -0.1, outside: -0.5,
		nameExplained: 0.3, nameCovers: 0.1, phrase: 0.1, callers: 0.1, callees: 0.1, file: 0.1,
	}
}
