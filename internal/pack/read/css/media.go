package css

import (
	"regexp"
	"strings"
)

type screen struct {
	width, height float64
	scheme        string
}

// screens are those that a reader may have. The first is taken for the present one.
var screens = []screen{{1280, 800, "light"}, {320, 640, "light"}, {600, 900, "dark"}, {800, 1100, "light"}, {1024, 768, "light"}, {2560, 1440, "dark"}}

var (
	mediaFeature = regexp.MustCompile(`^\(\s*([a-z-]+)\s*(:|[<>]=?)\s*([^()<>]+?)\s*\)$`)
	comparisons  = map[string]string{"min-": ">", "max-": "<"}
)

// mediaVerdict judges a list of media queries. Paper is no screen.
func mediaVerdict(list string) verdict {
	queries := split(strings.ToLower(list), ',')
	if len(queries) == 0 {
		return always
	}
	all := verdict{must: true}
	for i, s := range screens {
		here := never
		for _, query := range queries {
			v := s.judge(query)
			here = verdict{here.now || v.now, here.may || v.may, here.must || v.must}
		}
		all = verdict{all.now || i == 0 && here.now, all.may || here.may, all.must && here.must}
	}
	return all
}

func (s screen) judge(query string) verdict {
	v, negated := always, false
	for _, term := range split(query, ' ') {
		switch {
		case term == "not":
			negated = true
		case term == "or":
			return unknown
		case term == "only", term == "and", term == "all", term == "screen":
		case strings.Contains(term, "("):
			v = v.and(s.has(term))
		default:
			v = never
		}
	}
	if negated && v != unknown {
		return verdict{!v.now, !v.must, !v.may}
	}
	return v
}

func (s screen) has(feature string) verdict {
	match := mediaFeature.FindStringSubmatch(feature)
	if match == nil {
		return unknown
	}
	name, comparison, value := match[1], match[2][:1], match[3]
	if sign, found := comparisons[name[:min(len(name), len("min-"))]]; found {
		name, comparison = name[len("min-"):], sign
	}
	own := s.width
	switch strings.TrimPrefix(name, "device-") {
	case "width":
	case "height":
		own = s.height
	case "prefers-color-scheme":
		return certainly(value == s.scheme)
	default:
		return unknown
	}
	limit, isLength := pixels(value, normalSize, normalSize)
	if !isLength || comparison == ":" {
		return unknown
	}
	return certainly(own == limit || own > limit == (comparison == ">"))
}

func certainly(holds bool) verdict { return verdict{holds, holds, holds} }
