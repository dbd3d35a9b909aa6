package search

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/knolomcp/knolo-mcp/image"
	"github.com/knolomcp/knolo-mcp/internal/find/analysis"
	"github.com/knolomcp/knolo-mcp/internal/find/document"
)

// A plainImage is an image analyzed into maps, to be searched by scoring every
// chunk. It shares with the index the analyzer, the formulas, each chunk's
// language and the choice of near terms, and no more.
type plainImage struct {
	index  *Index
	chunks []plainChunk
	total  uint64
}

type plainChunk struct {
	object, part  int
	id            image.Digest
	path, text    string
	tf            map[string]uint64
	length        uint64
	atoms, wholes string // terms between bars, and a gap after each field
}

func newPlainImage(x *Index) *plainImage {
	p := &plainImage{index: x}
	for i := range x.img.Len() {
		object := x.img.Object(i)
		if object.Kind != "chunk" {
			continue
		}
		fields, path := (&viewer{}).view(object)
		c := plainChunk{object: i, id: object.ID, path: path, text: string(object.Bytes), tf: make(map[string]uint64)}
		if x.partOf != nil {
			c.part = int(x.partOf[len(p.chunks)])
		}
		for field, text := range fields {
			weight := []uint64{1, 2, 2, 1}[field]
			var spelled phrase
			(&analysis.Lexer{}).Tokens(text, func(t analysis.Token) {
				term := p.term(c.part, string(t.Word))
				c.tf[term] += weight
				if t.Atom && !analysis.IsStop([]byte(term)) {
					c.length += weight
				}
				spelled.add(t, string(t.Word))
			})
			c.atoms += p.spell(c.part, spelled.atoms)
			c.wholes += p.spell(c.part, spelled.wholes)
		}
		p.chunks = append(p.chunks, c)
		p.total += c.length
	}
	return p
}

func (p *plainImage) term(part int, word string) string {
	return string(analysis.NewStemmer(p.index.parts[part].language).Term([]byte(word)))
}

func (p *plainImage) spell(part int, words []string) string {
	spelled := "|"
	for _, word := range words {
		spelled += p.term(part, word) + "|"
	}
	return spelled
}

// impacts returns each word's impact by chunk, or with near set that of its near terms.
func (p *plainImage) impacts(q *query, near []int64) []map[int]int64 {
	s := p.index.read(q)
	if near != nil {
		s.standIn(q, near)
	}
	impacts := make([]map[int]int64, len(q.words))
	for word := range q.words {
		var terms [][][]byte // by part
		for part, r := range s.readings {
			if terms = append(terms, r.terms[word].near); near == nil {
				terms[part] = [][]byte{[]byte(p.term(part, q.words[word]))}
			}
		}
		impacts[word] = make(map[int]int64)
		for n, c := range p.chunks {
			for _, term := range terms[c.part] {
				if tf := c.tf[string(term)]; tf > 0 {
					impacts[word][n] = max(impacts[word][n], int64(impact(tf, damping(c.length, p.total, len(p.chunks)))))
				}
			}
		}
	}
	return impacts
}

type plainHit struct {
	Hit
	chunk *plainChunk
}

// A plainScan is one search of plain images.
type plainScan struct {
	*query
	path             string
	images           []*plainImage
	exact, near      [][]map[int]int64 // by source and word
	counts, rarities []int64
}

func (s *plainScan) hits(source int, relaxed bool) (hits []plainHit) {
	p := s.images[source]
	scored := make([][][]mention, len(p.index.parts)) // by part and phrasing
	for part := range scored {
		isStop := func(m mention) bool {
			return p.term(part, s.words[m.word])[0] == ' ' || p.term(0, s.words[m.word])[0] == ' '
		}
		for _, ph := range s.phrasings {
			mentions := slices.Clone(ph.mentions)
			if len(slices.DeleteFunc(slices.Clone(mentions), isStop)) > 0 {
				mentions = slices.DeleteFunc(mentions, func(m mention) bool { return isStop(m) && !m.acronym && (relaxed || !m.quoted) })
			}
			scored[part] = append(scored[part], mentions)
		}
	}
	for n := range p.chunks {
		c := &p.chunks[n]
		has := func(word int) bool { return s.exact[source][word][n] > 0 }
		hit, eligible := plainHit{Hit{Source: source, Object: c.object}, c}, document.Under(c.path, s.path)
		for i, mentions := range scored[c.part] {
			all := len(mentions) > 0 && (i > 0 || !relaxed)
			for _, m := range mentions {
				weight := s.rarities[m.word]
				if m.inAddress && s.counts[m.address] > 0 {
					weight = max(1, weight/minorShare)
				}
				hit.Score += weight * (s.exact[source][m.word][n] + s.near[source][m.word][n])
			}
			for _, u := range s.phrasings[i].units {
				asked := slices.ContainsFunc(mentions, func(m mention) bool { return m.word == u.whole || slices.Contains(u.parts, m.word) })
				all = all && (!asked || u.within(has, s.counts))
				if u.partsDo == ifWholeOccurs {
					u.partsDo = always
				}
				eligible = eligible && (relaxed || !u.quoted || u.within(has, s.counts))
			}
			hit.All = hit.All || all
		}
		for _, ph := range s.phrases {
			eligible = eligible && (relaxed || strings.Contains(c.atoms, p.spell(c.part, ph.atoms)) || strings.Contains(c.wholes, p.spell(c.part, ph.wholes)))
		}
		if eligible && hit.Score > 0 {
			hits = append(hits, hit)
		}
	}
	return hits
}

func plainSearch(request Request, images []*plainImage) (merged []Hit) {
	s := plainScan{query: parseQuery(request.Query, request.Alternatives), path: request.Path, images: images}
	count := func(impacts [][]map[int]int64) []int64 {
		counts := make([]int64, len(s.words))
		for _, byWord := range impacts {
			for word := range counts {
				counts[word] += int64(len(byWord[word]))
			}
		}
		return counts
	}
	var chunks int64
	for _, p := range images {
		s.exact, chunks = append(s.exact, p.impacts(s.query, nil)), chunks+int64(len(p.chunks))
	}
	s.counts = count(s.exact)
	for _, p := range images {
		s.near = append(s.near, p.impacts(s.query, s.counts))
	}
	for word, near := range count(s.near) {
		if s.rarities = append(s.rarities, rarity(s.counts[word], chunks)); near > 0 {
			s.rarities[word] = max(1, rarity(near, chunks)/nearShare)
		}
	}

	var all []plainHit
	for _, relaxed := range []bool{false, true} {
		for source := range images {
			all = append(all, s.hits(source, relaxed)...)
		}
		if len(all) > 0 {
			break
		}
	}
	slices.SortStableFunc(all, func(a, b plainHit) int {
		return cmp.Or(cmp.Compare(b.Score, a.Score), bytes.Compare(a.chunk.id[:], b.chunk.id[:]))
	})
	all = withVariety(all, request.Limit)
	for _, hit := range all[:min(len(all), request.Limit)] {
		merged = append(merged, hit.Hit)
	}
	return merged
}

func withVariety(all []plainHit, limit int) []plainHit {
	distinct := func(hits []plainHit) []plainHit {
		seen := map[string]bool{}
		return slices.DeleteFunc(slices.Clone(hits), func(h plainHit) (repeats bool) {
			repeats, seen[h.chunk.text] = seen[h.chunk.text], true
			return repeats
		})
	}
	list := distinct(all)
	fills := func(h plainHit) bool { return h.Source == all[0].Source && h.chunk.path == all[0].chunk.path }
	if len(list) < limit || all[0].chunk.path == "" || len(slices.DeleteFunc(slices.Clone(list[:limit]), fills)) > 0 {
		return list
	}
	others := distinct(slices.Concat(list[:limit], slices.DeleteFunc(slices.Clone(all), fills)))[limit:]
	others = others[:min(len(others), 2, limit-1)]
	return append(list[:limit-len(others)], others...)
}
