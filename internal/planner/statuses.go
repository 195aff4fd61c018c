package planner

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"whrecon/internal/recon"
	"whrecon/queries"
)

const (
	colStoredStatus = aliasPrefix + "stored_status"
	colKnownStatus  = aliasPrefix + "known_status"
	// maxStatusLength is how much of an unmapped value is fetched.
	maxStatusLength = 100
)

func (s *projection) adoptStatuses(words []recon.StatusWord) error {
	s.statuses, s.layout.MapsStatuses = words, len(words) > 0
	if len(words) > 0 && !s.has(recon.Status) {
		return recon.Usagef("%[1]s.statuses: the %[1]s has no status to map; set %[1]s.columns.status, or remove the list", s.side)
	}
	return nil
}

// mapStatus turns a stored status into the common word, where the side has one for it.
func (s *projection) mapStatus(stored string) string {
	if len(s.statuses) == 0 {
		return stored
	}
	// The server folds the words as well as the values, so that the two agree.
	fold := "lower(%s)"
	if slices.ContainsFunc(s.statuses, func(w recon.StatusWord) bool {
		return strings.ContainsFunc(w.From, func(r rune) bool { return r > unicode.MaxASCII })
	}) {
		fold = "lowerUTF8(toValidUTF8(%s))" // several times slower
	}
	var from, to []string
	for _, word := range s.statuses {
		from, to = append(from, fmt.Sprintf(fold, s.word(word.From))), append(to, s.word(word.To))
	}
	folded, known := fmt.Sprintf(fold, colStoredStatus), "["+strings.Join(from, ", ")+"]"
	s.define(colStoredStatus, stored)
	s.define(colKnownStatus, call("has", known, folded))
	return call("transform", folded, known, "["+strings.Join(to, ", ")+"]", colStoredStatus)
}

// word makes a parameter that goes with each query whose aliases use it.
func (s *projection) word(text string) string {
	i := slices.IndexFunc(s.params, func(p Param) bool { return p.Text == text })
	if i < 0 {
		i = len(s.params)
		s.params = append(s.params, Param{Name: fmt.Sprintf("%s%d", s.side, i), IsText: true, Text: text})
	}
	return s.params[i].placeholder()
}

func (b *builder) bindStatusWords(s *projection, sql string) {
	for _, p := range s.params {
		if strings.Contains(sql, p.placeholder()) && !slices.Contains(b.query.Params, p) {
			b.query.Params = append(b.query.Params, p)
		}
	}
}

// MapsStatuses reports whether a side's statuses are compared through its list.
func (p *Plan) MapsStatuses(side recon.Side) bool {
	return p.side(side).layout.MapsStatuses && p.Rules.Compared.Has(recon.Status)
}

// UnmappedStatus is one status that a side's list does not know.
type UnmappedStatus struct {
	recon.StatusRows
	// AllRows and AllValues count every such status, listed or not.
	AllRows, AllValues uint64
}

func unmappedWords() selectSpec {
	return selectSpec{
		columns: []string{fmt.Sprintf("substringUTF8(%s, 1, %d) AS _wh_word", colStoredStatus, maxStatusLength), "count() AS _wh_rows"},
		where:   []string{"NOT " + colKnownStatus},
		groupBy: []string{"_wh_word"},
	}
}

// Unmapped counts the rows in the view whose status the side's list does not know.
func (p *Plan) Unmapped(side recon.Side, view *recon.View) Query[UnmappedStatus] {
	b := p.begin(recon.TaskUnmapped, side)
	b.query.Params = append(b.query.Params, Param{Name: "most", Number: recon.UnmappedListed})
	r := unmappedWords()
	r.where = append(b.scope(side, Scope{View: view}), r.where...)
	s := b.done(over(queries.UnmappedStatuses, [2]string{"side", b.read(side, r)}))
	var u UnmappedStatus
	return scanInto(s, copyOf(&u), &u.Status, &u.Rows, &u.AllRows, &u.AllValues)
}
