package recon

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"strings"
	"unicode/utf8"

	jsonv2 "github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

var jsonOptions = jsonv2.JoinOptions(jsonv1.DefaultOptionsV1(), jsontext.EscapeForHTML(false),
	jsonv2.WithMarshalers(jsonv2.MarshalToFunc(func(e *jsontext.Encoder, text string) error {
		return e.WriteToken(jsontext.String(SpelledText(text)))
	})))

// JSON is json.Marshal for a value that holds text from data. The standard one
// turns every byte that is not UTF-8 into U+FFFD, so that two event types or
// currencies can become one key, and a reader loses the rows or money of one.
func JSON[T any](value T) (json.RawMessage, error) { return jsonv2.Marshal(value, jsonOptions) }

// SpelledText writes each byte that is not UTF-8 as \xNN.
func SpelledText(text string) string {
	if utf8.ValidString(text) {
		return text
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError && size == 1 {
			fmt.Fprintf(&out, `\x%02x`, text[0])
		} else {
			out.WriteRune(r)
		}
		text = text[size:]
	}
	return out.String()
}

var spelledByte = regexp.MustCompile(`\\x[89a-f][0-9a-f]`)

// UnspelledTexts returns the texts for which SpelledText gives this one: itself and, if it
// has \xNN, the one with those bytes. It leaves out any that mix such bytes with a literal \xNN.
func UnspelledTexts(spelled string) []string {
	raw := spelledByte.ReplaceAllStringFunc(spelled, func(escape string) string {
		b, _ := hex.DecodeString(escape[2:]) // the pattern admits only hex digits
		return string(b)
	})
	if raw == spelled || SpelledText(raw) != spelled {
		return []string{spelled}
	}
	return []string{spelled, raw}
}

// SpelledKeys gives a map the keys that it would have after a trip through
// JSON, for one that must meet others which have made that trip.
func SpelledKeys[M ~map[string]V, V any](m M) M {
	result := maps.Clone(m)
	for key, value := range m {
		delete(result, key)
		result[SpelledText(key)] = value
	}
	return result
}
