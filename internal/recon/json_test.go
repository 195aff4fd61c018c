package recon

import (
	"slices"
	"testing"
)

func TestUnspelledTexts(t *testing.T) {
	t.Parallel()
	for spelled, others := range map[string][]string{
		"spring":     nil,
		`a\xffb\x80`: {"a\xffb\x80"},
		`\x41`:       nil,
		`\xc3\xa9`:   nil, // those bytes are UTF-8, and would not be spelled
	} {
		if got, want := UnspelledTexts(spelled), append([]string{spelled}, others...); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", spelled, got, want)
		}
	}
}
