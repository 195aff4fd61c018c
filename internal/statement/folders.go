package statement

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

const (
	// maxFolderBytes leaves room in the 260 characters of a path on Windows.
	maxFolderBytes = 100
	maxStemBytes   = 40
)

var (
	plainName = regexp.MustCompile(`^[\pL\p{Nd}_(@+-][\pL\p{Mc}\p{Mn}\p{Nd} _.,()&'!@+=-]*$`)
	// takenName has Windows' devices, the statement's own files, and what looks like a respelled value.
	takenName = regexp.MustCompile(`^(con|prn|aux|nul|com\d|lpt\d) *(\.|$)|^statement\.(xlsx|html|json)$|--[0-9a-f]{16}$|[. ]$`)
	notInStem = regexp.MustCompile(`[^A-Za-z0-9]+`)
)

// folders gives each value a folder of its own, even where the file system ignores case or how accents are encoded.
func folders(values []string) map[string]string {
	alike := map[string]int{}
	for _, value := range values {
		alike[folded(value)]++
	}
	names := map[string]string{}
	for _, value := range values {
		name := folded(value)
		if alike[name] == 1 && len(value) <= maxFolderBytes && plainName.MatchString(value) && !takenName.MatchString(name) {
			names[value] = value
		} else {
			names[value] = respelled(value)
		}
	}
	return names
}

// folded goes through capitals because Windows compares those.
func folded(value string) string {
	return norm.NFKD.String(cases.Fold().String(strings.ToUpper(norm.NFKD.String(value))))
}

func respelled(value string) string {
	stem := notInStem.ReplaceAllString(value, "_")
	stem = strings.Trim(stem[:min(len(stem), maxStemBytes)], "_")
	if stem == "" {
		stem = "value"
	}
	hash := sha256.Sum256([]byte(value))
	return fmt.Sprintf("%s--%x", stem, hash[:8])
}
