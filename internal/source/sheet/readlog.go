package sheet

import (
	"fmt"
	"time"

	"whrecon/internal/config"
	"whrecon/internal/recon"
)

// readLog is what a reading did that the report must tell.
type readLog struct {
	rows                                             int
	titles, blanks, headers, totals, remarks, sheets occurrences
	footers, trimmed, multiline, unfinished          occurrences
}

// occurrences counts like events, and keeps the place of the first.
type occurrences struct {
	count int
	first string
}

func (t *occurrences) add(p *part, line int) {
	if t.count > 0 {
		t.count++
		return
	}
	t.addPlace(p.place(line))
}

func (t *occurrences) addPlace(place string) {
	t.count++
	if t.count == 1 {
		t.first = place
	}
}

func (t occurrences) String() string {
	if t.count == 1 {
		return t.first
	}
	return fmt.Sprintf("%s and %d more", t.first, t.count-1)
}

// Snapshot tells what Read did, given when the newest file was last written.
func (r *Reader) Snapshot(modified time.Time) config.Snapshot {
	s := config.Snapshot{Taken: modified, Headers: r.headerRoles()}
	note := func(format string, args ...any) { s.Notes = append(s.Notes, fmt.Sprintf(format, args...)) }
	span := ""
	for _, c := range r.Columns {
		if c.last > modified.AddDate(0, 0, 1).UnixNano() {
			// A file is not older than its rows by more than a wrong zone, so its date says nothing.
			s.Taken = time.Time{}
		}
		if r.serves(c, recon.OccurredAt) && c.first != 0 {
			span = fmt.Sprintf(", from %s to %s", r.clock(c.first), r.clock(c.last))
			s.Warnings = append(s.Warnings, r.coarseTimes(c)...)
		}
	}
	rows := "rows"
	if r.log.rows == 1 {
		rows = "row"
	}
	note("The %s is %s: %d %s%s.", r.Side, r.file.Label, r.log.rows, rows, span)
	for _, entry := range []struct {
		occurrences
		format string
	}{
		{r.log.sheets, "Skipped for lack of the headers: %s."},
		{r.log.titles, "Skipped as a title above the header: %s."},
		{r.log.blanks, "Skipped as empty: %s."},
		{r.log.headers, "Skipped as a repeat of the header: %s."},
		{r.log.totals, "Skipped as totals: %s."},
		{r.log.remarks, "Skipped as a remark below the rows: %s."},
		{r.log.footers, "Skipped as a footer: %s."},
		{r.log.multiline, "A quoted cell runs over several lines: %s."},
		{r.log.trimmed, "Space was taken from around a cell: %s."},
		{r.log.unfinished, "No line break ends %s; if the file was cut short, so was its last cell."},
	} {
		if entry.count > 0 {
			note(entry.format, entry.occurrences)
		}
	}
	for _, c := range r.Columns {
		if c.order.needed {
			note("Dates in the %s's %s are read as %s, because of %s.", r.Side, quoted(c.header), c.order.value, c.order.proof)
		}
		if c.mark.needed {
			note("The decimal mark in the %s's %s is a %s, because of %s.", r.Side, quoted(c.header), c.mark.value, c.mark.proof)
		}
	}
	return s
}

func (r *Reader) clock(nanos int64) string {
	return time.Unix(0, nanos).In(r.Zone).Format("2006-01-02 15:04:05 MST")
}

// coarseTimes warns of what a spreadsheet does to times when it saves them as text.
func (r *Reader) coarseTimes(c *Column) []string {
	// Fewer rows than this may be on the minute by design.
	const telling = 20
	if c.withSeconds || r.log.rows < telling {
		return nil
	}
	return []string{fmt.Sprintf("No time in the %s's %s has seconds. If the other side's do, its events count as changed: ignore occurred_at.", r.Side, quoted(c.header))}
}
