package pdfium

import (
	"regexp"
	"unicode"
)

// TeX's fonts often name no character for a glyph, but their codes are fixed. Each
// table starts at code 0 and has 32 codes to a line.
var (
	texText = []rune("ΓΔΘΛΞΠΣΥΦΨΩﬀﬁﬂﬃﬄıȷ`´ˇ˘¯˚¸ßæœøÆŒØ")
	texCork = []rune("`´ˆ˜¨˝˚ˇ˘¯˙¸˛‚‹›“”„«»–—\u200b₀ıȷﬀﬁﬂﬃﬄ")
	texSign = []rune("−·×∗÷⋄±∓⊕⊖⊗⊘⊙◯∘•≍≡⊆⊇≤≥⪯⪰∼≈⊂⊃≪≫≺≻" +
		"←→↑↓↔↗↘≃⇐⇒⇑⇓⇔↖↙∝′∞∈∋△▽\u0338\u200b∀∃¬∅ℜℑ⊤⊥" +
		"ℵABCDEFGHIJKLMNOPQRSTUVWXYZ∪∩⊎∧∨" +
		"⊢⊣⌊⌋⌈⌉{}⟨⟩|‖↕⇕\\≀√⨿∇∫⊔⊓⊑⊒§†‡¶♣♢♡♠")
	// The pieces of which tall brackets are built are no characters, and count as spaces.
	texLarge = []rune("()[]⌊⌋⌈⌉{}⟨⟩  /\\()()[]⌊⌋⌈⌉{}⟨⟩/\\" +
		"()[]⌊⌋⌈⌉{}⟨⟩/\\/\\                " +
		"    ⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁" +
		"∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√   ↑↓    ⇑⇓")
)

var texName = regexp.MustCompile(`(?:^|\+)(?:(CMB?SY)|(CMEX)|(CM(?:R|BX|B|TI|SL|SS|SSBX|SSI|BXTI|CSC))|(?:SF|EC)[A-Z]{2})\d+$`)

// texCodes returns the characters of a font of TeX's, or nil.
func texCodes(name string) []rune {
	switch match := texName.FindStringSubmatch(name); {
	case match == nil:
		return nil
	case match[1] != "":
		return texSign
	case match[2] != "":
		return texLarge
	case match[3] != "":
		return texText
	}
	return texCork
}

func texRune(codes []rune, code rune) rune {
	if int(code) < len(codes) {
		return codes[code]
	}
	if code < unicode.MaxASCII {
		return code
	}
	return unicode.ReplacementChar
}
