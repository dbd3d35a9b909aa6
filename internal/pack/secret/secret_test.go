package secret

import (
	"slices"
	"strings"
	"testing"
)

// The secrets are put together here, so that no scanner finds one in this file.
func filler(alphabet string, n int) string { return strings.Repeat(alphabet, n)[:n] }
func mixed(n int) string                   { return filler("aB3dE6", n) }
func header(kind string) string            { return "-----BEGIN " + kind + "-----" }

const private = "PRIVATE" + " KEY"

func TestFindsEachKind(t *testing.T) {
	for text, kind := range map[string]string{
		header(private) + "\n" + mixed(64):                               "a private key",
		header("OPENSSH "+private) + "\n    " + mixed(64):                "a private key",
		header("RSA "+private) + "\nProc-Type: 4,ENCRYPTED":              "a private key",
		header("PGP "+private+" BLOCK") + "\n\n" + mixed(64):             "a private key",
		header(private) + "\n" + mixed(64) + "\n-----END KEY-----\n...":  "a private key",
		"ghp_" + mixed(36) + " and so on...":                             "a GitHub token",
		header(private) + `\n` + mixed(64):                               "a private key",
		header("EC "+private) + " " + mixed(64):                          "a private key",
		header(private) + " |\n| --- |\n| " + mixed(64):                  "a private key",
		header(private) + " |\n| 2 | " + mixed(64):                       "a private key",
		header(private) + "\n- " + mixed(64):                             "a private key",
		header("RSA "+private) + " Proc-Type: 4,ENCRYPTED":               "a private key",
		"ghp_" + mixed(20) + " " + mixed(16) + " |":                      "a GitHub token",
		"PuTTY-User-Key-File-" + "3: ssh-ed25519\nEncryption: none":      "a private key",
		"AGE-SECRET-KEY-1" + filler("Q7", 58):                            "an age secret key",
		"AKIA" + filler("Q7", 16):                                        "an AWS access key",
		"AccountKey=" + mixed(86) + "==":                                 "an Azure storage key",
		"ghp_" + mixed(36):                                               "a GitHub token",
		"github_pat_" + mixed(82):                                        "a GitHub token",
		"glpat-" + mixed(20):                                             "a GitLab token",
		"AIza" + mixed(35):                                               "a Google API key",
		"hf_" + filler("aB", 34):                                         "a Hugging Face token",
		"xoxb-" + filler("12", 12) + "-" + mixed(24):                     "a Slack token",
		"https://hooks.slack.com/services/" + "T12AB/B34CD/" + mixed(24): "a Slack webhook",
		"sk_live_" + mixed(24):                                           "a Stripe key",
		"SG." + mixed(22) + "." + mixed(43):                              "a SendGrid key",
		"sk-ant-" + mixed(90):                                            "an Anthropic key",
		"sk-proj-" + mixed(90):                                           "an OpenAI key",
		"sk-" + mixed(48):                                                "an OpenAI key",
		"npm_" + mixed(36):                                               "an npm token",
		"pypi-AgE" + mixed(70):                                           "a PyPI token",
	} {
		for _, doc := range []string{"one\ntwo\n" + text, "\n\nKEY=\"" + text + "\"\nmore\n", "\n\n" + `"a\n` + text, "\n\nBearer%20" + text} {
			if got, want := Scan([]byte(doc), 5), []Finding{{3, kind}}; !slices.Equal(got, want) {
				t.Errorf("%q: got %v, want %v", doc, got, want)
			}
		}
	}
}

func TestLeavesProseAlone(t *testing.T) {
	for _, text := range []string{
		"The file starts with `" + header("RSA "+private) + "` and ends likewise.",
		header(private) + "\n...\n-----END",
		header(private) + "\n<paste it here>\n",
		header(private) + "\n" + mixed(16) + "...\n-----END",
		header(private) + `\n` + mixed(64) + `\n` + mixed(64) + `\n[…]`,
		"sk-ant-" + mixed(44) + "...",
		header("CERTIFICATE") + "\n" + mixed(64),
		"AKIA" + "IOSFODNN7" + "EXAMPLE",
		"ghp_" + filler("x", 36),
		"AccountKey=" + "Eby8vdM02xNO" + mixed(74) + "==",
		"Tokens start with ghp_ or xoxb-, as in ASIA.",
		"ghp_" + "something is how all of the personal access tokens begin nowadays",
		"| " + header(private) + " | the first line |\n| other | row |",
		"task-" + mixed(48),
		"data:image/png;base64,iVBOR" + "AIza" + mixed(60),
		"",
	} {
		if got := Scan([]byte(text), 5); got != nil {
			t.Errorf("%q: found %v", text, got)
		}
	}
}

func TestCountsLinesAndStopsAtTheLimit(t *testing.T) {
	text := strings.Repeat(header(private)+"\n"+mixed(64)+"\n\n", 5)
	want := []Finding{{1, "a private key"}, {4, "a private key"}, {7, "a private key"}}
	if got := Scan([]byte(text), 3); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
