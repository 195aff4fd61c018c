package sheet

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"whrecon/internal/when"
)

var (
	totalsWord = regexp.MustCompile(`(?i)^\s*((grand )?totals?|sum|summary|totale|totaal|total geral|summe|gesamt(summe)?|razem|suma|toplam|` +
		`итого?|всего|общий итог|разом|всього|合计|总计|合計|합계)\s*(:.*|\(.*\))?\s*$`)
	totalsFigure = regexp.MustCompile(`^[\d\pZ\s.,'’()%+−–—\p{Sc}-]*$`)
)

// isTotals wants a word for "total" first, then only figures, and no time.
func (at *cursor) isTotals() bool {
	word := slices.IndexFunc(at.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
	if !totalsWord.MatchString(at.cells[word]) {
		return false
	}
	for i, cell := range at.cells {
		if i != word && i != at.currency && (!totalsFigure.MatchString(cell) || i == at.time && strings.ContainsAny(cell, "0123456789")) {
			return false
		}
	}
	// Where SQL reads the time it may be any of the figures, so some cell must be empty.
	return at.time != absent || filled(at.cells) < len(at.part.header)
}

// isRemark is a few words in the first cell, such as "Exported by Ann". One word may be a row that is cut short.
func (at *cursor) isRemark() bool {
	words := strings.Fields(at.cells[0])
	return len(at.part.header) > 1 && len(pieces(at.cells)) < max(len(at.part.header), 3) && filled(at.cells) == 1 && len(words) > 1 && words[0][0]-'0' > 9
}

// isFooter is a short row that holds no time, such as a count of the rows. One with no line break after it may be cut.
func (r *Reader) isFooter(at *cursor) bool {
	// A spreadsheet gives every row the header's width, and then only a figure in the time's place tells.
	padded := len(at.cells) == len(at.part.header) && at.time != absent && filled(at.cells)*2 <= len(at.cells) &&
		strings.TrimSpace(at.cells[at.time]) != "" && totalsFigure.MatchString(at.cells[at.time]) && !zeroTime.MatchString(at.cells[at.time]) && !isSerial(at.cells[at.time])
	return (len(at.cells) < len(at.part.header) || padded) && at.rows.ended(at.line) && !r.holdsTime(at.cells)
}

// skipEnd passes over a row that only the end of a file can have.
func (at *cursor) skipEnd(log *occurrences) {
	at.end = at.line
	log.add(at.part, at.line)
	if at.figures == 0 && strings.ContainsAny(strings.Join(at.cells, ""), "123456789") {
		at.figures = at.line
	}
}

// pieces cuts cells at any separator, since a row may have another than the header.
func pieces(cells []string) []string {
	return strings.FieldsFunc(strings.Join(cells, "\t"), func(c rune) bool { return strings.ContainsRune(separators, c) })
}

func (r *Reader) holdsTime(cells []string) bool {
	return slices.ContainsFunc(cells, r.isTime) || slices.ContainsFunc(pieces(cells), r.isTime)
}

// isTime is true too where a setting is needed to tell which time it is.
func (r *Reader) isTime(text string) bool {
	_, err := r.times.Read(strings.Trim(text, " \t\""), "")
	return !errors.Is(err, when.ErrNoTime)
}
