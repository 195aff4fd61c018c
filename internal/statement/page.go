package statement

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"errors"
	"html/template"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/shopspring/decimal"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

const (
	// pageDisputes is the most disputes that a page lists.
	pageDisputes = 200
	// pageStatuses is how many statuses fit side by side on A4.
	pageStatuses = 3
	pageText     = 200
)

var (
	//go:embed page.html
	pageSource string
	//go:embed page.css
	styleSheet string

	pageTemplate = sync.OnceValue(func() *template.Template {
		show := func(text string) string { return shown(text, pageText) }
		return template.Must(template.New(PageName).Funcs(template.FuncMap{"show": show}).Parse(pageSource))
	})
	errPageFull = errors.New("the page is full")
)

// page is what the template sees. html/template makes the markup in its text inert.
type page struct {
	Style template.CSS
	// Policy allows the style sheet, by its hash, and nothing else.
	Policy string

	heading
	HowToRead string
	Bridges   []bridgeTable
	Legend    []fact
	Disputes  []pageDispute
	// More is empty if the page lists every dispute.
	More string
}

// bridgeTable leads down from the sender to the receiver, for some statuses of one currency.
type bridgeTable struct {
	Currency string
	Statuses []string
	Rows     []bridgeRow
}

type bridgeRow struct {
	Name  string
	Total bool
	Sums  []pageSum
}

type pageSum struct{ Events, Amount string }

type pageDispute struct {
	Key              []string
	Sender, Receiver *pageState
	Reason           string
	Evidence         []string
	Entries          []pageEntry
}

type pageState struct{ Time, Status, Money string }

type pageEntry struct{ Money, Status, Part string }

func (v *view) writePage(ctx context.Context, to io.Writer) error {
	hash := sha256.Sum256([]byte(styleSheet))
	p := page{
		Style:   template.CSS(styleSheet),
		Policy:  "default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + "'; base-uri 'none'; form-action 'none'",
		heading: v.heading(), HowToRead: howToRead, Bridges: v.bridgeTables(), Legend: legend(v.parts),
	}
	err := v.eachDispute(ctx, func(d *report.Dispute) error {
		if len(p.Disputes) == pageDisputes {
			return errPageFull
		}
		p.Disputes = append(p.Disputes, v.pageDispute(d))
		return nil
	})
	if errors.Is(err, errPageFull) {
		p.More = "These are the first " + format.Count(pageDisputes) + " of " + format.Count(uint64(v.disputes)) + ". The workbook, " + WorkbookName + ", has them all."
	} else if err != nil {
		return err
	}
	return pageTemplate().Execute(to, p)
}

func (v *view) bridgeTables() []bridgeTable {
	var tables []bridgeTable
	for rest := v.lines; len(rest) > 0; {
		n := slices.IndexFunc(rest, func(l line) bool { return l.Currency != rest[0].Currency })
		if n < 0 {
			n = len(rest)
		}
		for lines := range slices.Chunk(rest[:n], pageStatuses) {
			tables = append(tables, v.bridgeTable(lines))
		}
		rest = rest[n:]
	}
	return tables
}

func (v *view) bridgeTable(lines []line) bridgeTable {
	currency := lines[0].Currency
	table := bridgeTable{Currency: currency}
	for _, l := range lines {
		table.Statuses = append(table.Statuses, orNone(l.Status))
	}
	add := func(name string, total bool, of func(line) report.EventSum) {
		r := bridgeRow{Name: name, Total: total}
		for _, l := range lines {
			sum := of(l)
			events, amount := format.GroupDigits(decimal.NewFromInt(sum.Events).String()), format.MajorUnits(v.statement.Exponents, currency, sum.Minor)
			if !total {
				events, amount = signed(sum.Events > 0, events), signed(sum.Minor.IsPositive(), amount)
			}
			r.Sums = append(r.Sums, pageSum{events, amount})
		}
		table.Rows = append(table.Rows, r)
	}
	add("Sender", true, func(l line) report.EventSum { return l.Sender })
	for _, part := range partsOf(lines) {
		add(partWords[part].Name, false, func(l line) report.EventSum { return l.tally.parts[part] })
	}
	add("Receiver", true, func(l line) report.EventSum { return l.Receiver })
	return table
}

func signed(positive bool, number string) string {
	if positive {
		return "+" + number
	}
	return number
}

func (v *view) pageDispute(d *report.Dispute) pageDispute {
	listed := pageDispute{Key: d.Key, Sender: v.pageState(d.States.Sender), Receiver: v.pageState(d.States.Receiver), Reason: reason(d)}
	if d.Copies > 1 {
		listed.Evidence = append(listed.Evidence, "The receiver has it "+format.Count(d.Copies)+" times.")
	}
	if d.OtherID != "" {
		listed.Evidence = append(listed.Evidence, "Its ID on the other side is "+d.OtherID)
	}
	if d.Delivery != nil {
		listed.Evidence = append(listed.Evidence, v.deliverySentence(d.Delivery))
	}
	for _, entry := range d.Entries {
		money := signed(entry.Minor.IsPositive(), format.Money(v.statement.Exponents, entry.Currency, entry.Minor))
		listed.Entries = append(listed.Entries, pageEntry{money, orNone(entry.Status), partWords[entry.Part].Name})
	}
	return listed
}

func (v *view) pageState(state *report.EventState) *pageState {
	if state == nil {
		return nil
	}
	listed := &pageState{Time: v.pageTime(state.OccurredAt), Status: state.Status}
	if state.Minor.Valid {
		listed.Money = format.Money(v.statement.Exponents, state.Currency, state.Minor.Decimal)
	}
	return listed
}

func (v *view) pageTime(t time.Time) string {
	switch {
	case t.IsZero():
		return ""
	case format.Clock{Zone: v.zone}.Repeated(t):
		return t.In(v.zone).Format(time.DateTime + " -07:00")
	}
	return t.In(v.zone).Format(time.DateTime)
}

func (v *view) deliverySentence(d *recon.Delivery) string {
	text := deliveryWords[d.Class] + "."
	if d.Attempts == 0 {
		return text
	}
	text += " " + format.Counted(d.Attempts, "attempt") + format.Plural(d.Attempts, ", at ", ", the last at ") + v.pageTime(d.Last.At)
	if d.Last.Answer != "" {
		text += ", with the answer " + d.Last.Answer
	}
	return text + "."
}
