package analysis

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// describe lists a text's tokens: wholes in brackets, and in parentheses what is
// less than a gram.
func describe(text string) string {
	var words []string
	new(Lexer).Tokens([]byte(text), func(t Token) { words = append(words, show(t)) })
	return strings.Join(words, " ")
}

func show(t Token) string {
	switch t.Kind {
	case Whole:
		return fmt.Sprintf("[%s]", t.Word)
	case Ideograph, Fragment:
		return fmt.Sprintf("(%s)", t.Word)
	}
	return string(t.Word)
}

func TestTokens(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", ""},
		{"?! -- _ ''", ""},
		{"Hello, WORLD. CI and Go", "hello world ci and go"},
		{"retryBudget", "retry budget [retrybudget]"},
		{"retry_budget", "retry budget [retrybudget]"},
		{"Retry\u2011Budget", "retry budget [retrybudget]"},
		{"__init__ a--b --dry-run", "init a b dry run [dryrun]"},
		{"HTTPServer URLs IPv6 userIDs", "http server [httpserver] urls ipv6 user ids [userids]"},
		{"base64Encode SHA256 0xFFaB utf-8", "base64 encode [base64encode] sha256 0xffab utf 8 [utf8]"},
		{"os.ReadFile", "os read file [readfile]"},
		{"C C++ c++17 C#. F# a++b count++ x#y", "c c++ c++ 17 [c++17] c# f# a b count x y"},
		{"v1.2.3 1.2.3. go1.26", "1.2.3 [v1.2.3] 1.2.3 go 1.26 [go1.26]"},
		{"2026-01-05", "2026 01 05 [2026-01-05]"},
		{"don’t 'quoted' O'Brien", "don't quoted o'brien"},
		{"Café cafe\u0301 STRAẞE İstanbul ılık Łódź", "cafe cafe strasse istanbul ilik lodz"},
		{"ﬁle Ｇｏ１ x² hy\u00ADphen", "file go1 x2 hyphen"},
		{"ΟΔΌΣ οδός", "οδοσ οδοσ"},
		{"Ёлка мой за\u0301мок", "елка мой замок"},
		{"أَحْمَد كتـــاب ٢٠٢٦", "احمد كتاب 2026"},
		{"हिन्दी ज़मीन हँसी", "हिन्दी जमीन हंसी"},
		{"שָׁלוֹם", "שלום"},
		{"重试预算", "(重) (试) 重试 (预) 试预 (算) 预算"},
		{"用C++写，好", "用 c++ 写 好"},
		{"ｶﾞｰﾄﾞ", "(ガ) (ー) ガー (ド) ード"},
		{"葛\U000E0100城", "(葛) (城) 葛城"},
		{"GPU는 한국", "gpu 는 (한) (국) 한국"},
		{"ไทย ยา", "(ไ) (ท) (ไท) (ย) (ทย) ไทย (ย) (า) ยา"},
		{"ยา\u200Bดี a\u200Bb", "(ย) (า) (ยา) (ด) (าด) ยาด (ี) (ดี) าดี a b"},
		{"عام2015 وlinux", "عام 2015 [عام2015] و linux [وlinux]"},
		{"lʼeau ʼtis", "l'eau tis"},
		{"one\xfftwo\x00three", "one two three"},
		{strings.Repeat("x", 1<<20), strings.Repeat("x", maxWordBytes)},
	} {
		if got := describe(c.text); got != c.want {
			t.Errorf("tokens of %.40q:\n got %s\nwant %s", c.text, got, c.want)
		}
	}
}

func TestTokensPointIntoTheStoredText(t *testing.T) {
	const text = "«ﬁrst»，Ｇｏ\u3000e\u0301te\u0301 ½ a_B"
	var got []string
	new(Lexer).Tokens([]byte(text), func(t Token) { got = append(got, text[t.Start:t.End]) })
	if want := []string{"ﬁrst", "Ｇｏ", "e\u0301te\u0301", "½", "½", "a", "B", "a_B"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAlphabetTableAgreesWithUnicode(t *testing.T) {
	for r := range rune(len(alphabetTable{})) {
		character := []byte(string(r))
		if got, _ := classAt(character, 0); got != classOf(r) {
			t.Errorf("%U has class %d, want %d", r, got, classOf(r))
		}
		if got, want := string(appendFolded(nil, character)), string(appendFoldedCharacter(nil, character)); got != want {
			t.Errorf("%U folds to %q, want %q", r, got, want)
		}
	}
}

// awkwardText mixes the characters on which the lexer's rules turn.
var awkwardText = rapid.StringOfN(rapid.RuneFrom([]rune("aabvBC12 ..._-'+#’éÉ\u0301\u00ADﬁ＿．１＋™中文ｶﾞไทยำдعʼ\u200B")), 0, 700, -1)

func TestCuttingIntoRunsChangesNoToken(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		var uncut []string
		new(Lexer).RunTokens([]byte(text), Run{0, len(text)}, func(t Token) { uncut = append(uncut, show(t)) })
		if got, want := describe(text), strings.Join(uncut, " "); got != want {
			t.Fatalf("cut: %s\nuncut: %s", got, want)
		}
	})
}

// Queries arrive in NFKC, and chunks in any form.
func TestUnicodeFormsHaveTheSameTokens(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkwardText.Draw(t, "text")
		for _, form := range []norm.Form{norm.NFKC, norm.NFD} {
			if got, want := describe(form.String(text)), describe(text); got != want {
				t.Fatalf("normalized: %s\nas given: %s", got, want)
			}
		}
	})
}

func FuzzAnalyze(f *testing.F) {
	for _, seed := range []string{
		"retryBudget v1.2.3 C++", "l'été d’un 's", "información ações", "والكتاب ال", "किताबों", "புத்தகங்கள்",
		"Москве ΆΝΘΡΩΠΟΣ", "重试 ไทย", "\xff\xc3 \u0301\uFDFA", "bhfuil Ankara'da", strings.Repeat("é", 200),
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		end := 0
		new(Lexer).Tokens(text, func(token Token) {
			if token.Start >= token.End || token.End < end || token.End > len(text) || !utf8.Valid(token.Word) {
				t.Fatalf("token %+v after offset %d", token, end)
			}
			end = token.End
			for _, language := range latinLanguages {
				if term := NewStemmer(language).Term(token.Word); len(term) == 0 || len(term) > MaxTermBytes {
					t.Fatalf("%s term of %q is %q", language, token.Word, term)
				}
			}
		})
	})
}

// TestMain seeds the property tests. The flag -rapid.seed=0 draws a new seed.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
