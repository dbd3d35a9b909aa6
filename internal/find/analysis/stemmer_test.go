package analysis

import (
	"slices"
	"strings"
	"testing"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
	"pgregory.net/rapid"
)

func allLanguages() []*Language {
	all := slices.Clone(latinLanguages)
	for _, s := range scriptLanguages {
		all = append(all, s.language)
	}
	return all
}

// termsOf lists a text's terms, with a dot before those of stop words.
func termsOf(latin *Language, text string) (terms []string) {
	stemmer := NewStemmer(latin)
	new(Lexer).Tokens([]byte(text), func(t Token) {
		term := stemmer.Term(t.Word)
		if IsStop(term) {
			term = append([]byte("·"), term[1:]...)
		}
		terms = append(terms, string(term))
	})
	return terms
}

func detect(text string) *Language { return Detect(slices.Values([][]byte{[]byte(text)})) }

// A sample has a sentence in a language, its terms, and
// groups of words that must find each other.
type sample struct {
	sentence, terms string
	groups          []string
}

var samples = map[string]sample{
	"english": {"The user's requests aren't retried while the queues are draining",
		"·the user request ·aren't retri ·while ·the queue ·are drain",
		[]string{"retry retries retried retrying", "user users user's", "café cafes", "naïve naive",
			"VM VMs vms", "GPU GPUs", "SLA SLAs", "747 747's"}},
	"german": {"Die Anfragen werden nicht wiederholt, wenn der Schlüssel fehlt",
		"·die anfrag ·werden ·nicht wiederhol ·wenn ·der schlussel fehl",
		[]string{"Haus Häuser Hauser Haeuser Häusern", "Straße Strasse Straßen",
			"System Systeme Systems", "Auto Autos", "Lehrerin Lehrerinnen", "verwenden verwendet verwendete"}},
	"french": {"Les requêtes ne sont pas répétées quand l'accès est refusé",
		"·les requet ·ne ·sont ·pas repet ·quand acce ·est refu",
		[]string{"répété repete répétées repetees répéter", "sécurité securite sécurités", "l'école écoles ecole", "première premiere premiers",
			"français française françaises", "chinois chinoise", "refus refuser", "employé employées", "menu menus", "eau lʼeau", "île presqu'île"}},
	"spanish": {"Las peticiones no se repiten cuando falta la autorización",
		"·las peticion ·no ·se repit ·cuando falt ·la autoric",
		[]string{"autorización autorizacion autorizaciones", "tecnología tecnologia tecnologías", "edificio edificios", "compañero compañera companeras", "escribió escribio escribir",
			"ciudad ciudades", "año años", "día días", "luz luces", "imagen imágenes", "interés intereses", "país países"}},
	"italian": {"Le richieste non sono ripetute quando manca la chiave dell'utente",
		"·le richiest ·non ·sono ripet ·quando manc ·la chiav utent",
		[]string{"possibilità possibilita", "città citta", "numero numeri", "dell'utente utenti", "altro senz'altro"}},
	"portuguese": {"Os pedidos não são repetidos quando falta a autorização do usuário",
		"·os ped ·nao ·sao repet ·quando falt ·a autoriz ·do usuari",
		[]string{"informação informacao informações informacoes", "experiência experiencias",
			"versão versões", "ação ações", "animal animais", "possível possíveis", "homem homens"}},
	"dutch": {"De verzoeken worden niet herhaald als het wachtwoord ontbreekt",
		"·de verzoek ·worden ·niet herhaald ·als ·het wachtwoord ontbreekt",
		[]string{"boek boeken", "mogelijkheid mogelijkheden", "België belgie", "huis huizen", "bedrijf bedrijven"}},
	"swedish": {"Anropen upprepas inte när nyckeln saknas och kön är full",
		"anrop upprep ·inte ·nar nyckeln sakn ·och kon ·ar full",
		[]string{"fråga frågor fragorna", "system systemet", "paket paketet paketen", "möjlighet möjligheten"}},
	"danish": {"Hvad sker der efter fejlen, og hvorfor blev nøglerne slettet af brugerne",
		"·hvad sker ·der ·efter fejl ·og ·hvorfor ·blev nogl slet ·af brug",
		[]string{"nøgle nøglerne nogler"}},
	"norwegian": {"Hva skjer etter feilen, og hvorfor ble nøklene slettet av noen brukere",
		"·hva skjer ·etter feil ·og ·hvorfor ·ble nokl slett ·av ·noen bruker",
		[]string{"bil bilen bilene", "spørsmål sporsmalet"}},
	"finnish": {"Pyyntöjä ei toisteta, jos avain puuttuu ja jono on täynnä",
		"pyynto ·ei toist ·jos ava puutu ·ja jono ·on tayn",
		[]string{"kylä kylässä kylassa kylästä"}},
	"hungarian": {"A kéréseket nem ismételjük meg, ha hiányzik egy kulcs és az engedély",
		"·a keres ·nem ismetel ·meg ·ha hianyz ·egy kulcs ·es ·az engedely",
		[]string{"ház házból hazbol háznál házak"}},
	"romanian": {"Cererile nu sunt repetate dacă lipsește cheia și autorizația",
		"cerer ·nu ·sunt repet ·daca lips chei ·si autoriz",
		[]string{"autorizație autorizaţie autorizatie autorizația", "lucrează lucreaza lucrând"}},
	"turkish": {"Anahtar eksik olduğu için bu istekler ve yanıtlar Ankara'da saklanmaz",
		"anahtar eksik ·oldugu ·icin ·bu istek ·ve yanit ankar saklanmaz",
		[]string{"kitap kitaplar kitapları KİTAPLARI kitaplari", "Ankara Ankara'da", "çocuk çocuğu cocugu",
			"2015 2015'te", "su suyu", "gün günü günün", "ülke ülkesi", "savaş savaşın"}},
	"irish": {"Níl an eochair sa chóras agus tá na hiarratais ag fanacht",
		"·nil ·an eochair ·sa coras ·agus ·ta ·na hiarratais ·ag fanacht",
		[]string{"bád mbád bhád", "eolaíocht eolaiocht eolaíochta"}},
	"vietnamese": {"Hà Nội là thủ đô của Việt Nam và có những con đường cổ",
		"ha noi ·la thu do ·cua viet nam ·va co ·nhung con duong co",
		[]string{"đường duong"}},
	"russian": {"Запросы не повторяются, если ключ ещё не создан",
		"запрос ·не повтор ·если ключ ·еще ·не созд",
		[]string{"книга книги книгами", "ёлка елки"}},
	"arabic": {"لا تتكرر الطلبات في حالة غياب المفتاح",
		"·لا تتكرر طلب ·في حال غياب مفتاح",
		[]string{"كتاب الكتاب والكتاب بكتاب كِتَاب", "مكتبة المكتبه مكتبات المكتبات", "فريق الفريق", "استخدم يستخدم", "إدارة الادارة",
			"استخدام واستخدام لاستخدام باستخدام", "شركة وشركة لشركة الشركات", "لاعب اللاعبين"}},
	"greek": {"Τα αιτήματα δεν επαναλαμβάνονται χωρίς το κλειδί",
		"·τα αιτημ ·δεν επαναλαμβαν χωρ ·το κλειδ",
		[]string{"άνθρωπος ΑΝΘΡΩΠΟΣ ανθρώπων ανθρώπους", "πρόβλημα προβλήματα προβλημάτων"}},
	"hindi": {"कुंजी के बिना अनुरोधों को दोहराया नहीं जाता",
		"कुंज ·के बि अनुरोध ·को दोहर ·नहीं ·जाता",
		[]string{"किताब किताबें किताबों", "लड़की लडकी लड़कियाँ"}},
	"tamil": {"இந்த புத்தகங்கள் நூலகத்தில் உள்ளது",
		"·இந்த புத்தகம் நூலகம் ·உள்ளது",
		[]string{"புத்தகம் புத்தகங்கள்"}},
}

func TestLanguages(t *testing.T) {
	for _, language := range allLanguages() {
		t.Run(language.name, func(t *testing.T) {
			s := samples[language.name]
			latin := detect(s.sentence)
			if slices.Contains(latinLanguages, language) && latin != language {
				t.Errorf("detected %s", latin)
			}
			if got := strings.Join(termsOf(latin, s.sentence), " "); got != s.terms || got == "" {
				t.Errorf("terms are\n%q, want\n%q", got, s.terms)
			}
			for _, group := range s.groups {
				if terms := termsOf(latin, group); len(slices.Compact(slices.Clone(terms))) != 1 {
					t.Errorf("%s: terms are %q, want one", group, terms)
				}
			}
		})
	}
}

func TestEnglishIsTheDefault(t *testing.T) {
	for _, text := range []string{
		"", "重试预算", "Go is fast", "CI pipeline", "MIT license applies", "A café in town", "var min = os.Getenv(x); i++ // end",
		strings.Repeat("latency budget table ", 10) + "de facto",
	} {
		if got := detect(text); got.name != "english" {
			t.Errorf("%.30q is taken for %s", text, got)
		}
	}
}

func TestShortTextsAreDetected(t *testing.T) {
	for text, want := range map[string]string{
		"Häuser am Fluss":                      "german",
		"DER SCHLÜSSEL FEHLT":                  "german",
		"Política de vacaciones de la empresa": "spanish",
		"Política de seguranc\u0327a":          "portuguese",
		"Règles de la maison":                  "french",
		"L'eau potable":                        "french",
		"Sicurezza dell’utente":                "italian",
	} {
		if got := detect(text); got.name != want {
			t.Errorf("%q is taken for %s, want %s", text, got, want)
		}
	}
}

func TestAbbreviationsKeepTheirOwnS(t *testing.T) {
	if got, want := termsOf(latinLanguages[0], "HTTPS CSS DNS bus"), []string{"https", "css", "dns", "bus"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestStopWordsKeepApartFromStems(t *testing.T) {
	if got, want := termsOf(latinLanguages[0], "will willing we'll well"), []string{"·will", "will", "·we'll", "well"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEnglishShortcutAgreesWithSnowball(t *testing.T) {
	var env snowballstem.Env
	suffixes := strings.Fields("tional enci anci abli entli izer ation ator alism aliti ousli fulness iviti biliti logi fulli " +
		"alize icate ical ful ative ance ic able ement ment ent ism iti ous ive ion eed ingly ied sses all")
	for a := 'a'; a <= 'z'; a++ {
		for b := 'a'; b <= 'z'; b++ {
			suffixes = append(suffixes, string(a)+string(b))
		}
	}
	for _, root := range []string{"", "sk", "dy", "yell", "generat", "international"} {
		for _, suffix := range suffixes {
			word := root + suffix
			if got, want := stemEnglish(&env, word), snowball(english.Stem)(&env, word); got != want {
				t.Errorf("%s: got %s, want %s", word, got, want)
			}
		}
	}
}

func TestMatcherAgreesWithStemmer(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		language := rapid.SampledFrom(allLanguages()).Draw(t, "language")
		s := samples[language.name]
		latin := detect(s.sentence)
		var words []string
		new(Lexer).Tokens([]byte(s.sentence+" "+strings.Join(s.groups, " ")), func(t Token) { words = append(words, string(t.Word)) })
		a, b := rapid.SampledFrom(words).Draw(t, "a"), rapid.SampledFrom(words).Draw(t, "b")

		m := NewMatcher(latin)
		number := m.Add(a)
		if got, want := m.Match([]byte(b)) == number, slices.Equal(termsOf(latin, a), termsOf(latin, b)); got != want {
			t.Fatalf("%q matches %q: %v, want %v", b, a, got, want)
		}
	})
}

func TestOnlyProseHasASecondLanguage(t *testing.T) {
	english := Detect(slices.Values([][]byte{}))
	for sample, want := range map[string]string{
		"Der Antrag ist bei der Leitung einzureichen.":   "german",
		"Les congés sont payés par l'employeur.":         "french",
		"sa.raw.Len = sa.Len; er = el(de, te)":           "english",
		"func extend(lo uint, lo int) // lo and lo only": "english",
	} {
		if got := DetectOr(english, []byte(sample)).String(); got != want {
			t.Errorf("%q: got %s, want %s", sample, got, want)
		}
	}
}
