package statement

import (
	"context"
	"fmt"
	"slices"

	"github.com/xuri/excelize/v2"

	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// sheetRows is the most rows of a sheet, with its head. Tests lower it.
var sheetRows = excelize.TotalRows

// An event can move money between lines, and for several reasons. So its row ends
// in one group of these columns for each of its entries.
const (
	entryLine = iota
	entryPart
	entryEvents
	entryAmount
	entryColumns
)

// reasonColumn follows the columns that name an event.
var reasonColumn = column{"Reason", 58, false}

// source is one sheet's group of entry columns.
type source struct {
	sheet                string
	firstColumn, lastRow int
}

// bridgeCell is one part of one line.
type bridgeCell struct {
	line int
	part report.BridgePart
}

// sources says where the entries of each cell of the bridge are.
type sources struct {
	byCell map[bridgeCell][]source
	first  source
}

// of gives a cell with no entries a source too, so that every cell of the bridge is a formula.
func (s *sources) of(cell bridgeCell) []source {
	if found := s.byCell[cell]; len(found) > 0 {
		return found
	}
	return []source{s.first}
}

func eventSheetName(index int) string {
	if index == 0 {
		return "Disputed events"
	}
	return fmt.Sprint("Disputed events ", index+1)
}

// eventSheets writes the disputes, and goes on to another sheet when one is full.
type eventSheets struct {
	*workbook
	columns     []column
	lineNumbers map[report.LineKey]int
	sources     sources

	current *sheet
	// group is the current sheet's first source.
	group source
	done  int
}

func (w *workbook) writeEvents(ctx context.Context) (*sources, error) {
	e := &eventSheets{workbook: w, columns: w.eventColumns(), lineNumbers: map[report.LineKey]int{}}
	for _, l := range w.lines {
		e.lineNumbers[l.LineKey] = l.number
	}
	if err := e.nextSheet(); err != nil {
		return nil, err
	}
	e.sources = sources{byCell: map[bridgeCell][]source{}, first: e.group}
	if err := w.eachDispute(ctx, e.add); err != nil {
		return nil, err
	}
	return &e.sources, e.current.end()
}

func (e *eventSheets) nextSheet() (err error) {
	name, rows := eventSheetName(e.done/(sheetRows-1)), min(e.disputes-e.done, sheetRows-1)
	e.group = source{name, len(e.columns) - e.entries*entryColumns + 1, rows + 1}
	e.current, err = e.beginList(name, e.columns, slices.Index(e.columns, reasonColumn), rows)
	return err
}

func (e *eventSheets) add(d *report.Dispute) error {
	if e.current.rows == sheetRows {
		if err := e.current.end(); err != nil {
			return err
		}
		if err := e.nextSheet(); err != nil {
			return err
		}
	}
	cells, at := e.eventCells(d), e.group
	for _, entry := range d.Entries {
		cell := bridgeCell{e.lineNumbers[lineOf(d.Value, entry)], entry.Part}
		if !slices.Contains(e.sources.byCell[cell], at) {
			e.sources.byCell[cell] = append(e.sources.byCell[cell], at)
		}
		at.firstColumn += entryColumns
		cells = append(cells, e.count(int64(cell.line)), e.text(partWords[entry.Part].Name), e.count(entry.Events), e.money(entry.Currency, entry.Minor))
	}
	e.current.write(cells)
	e.done++
	return e.err
}

func (w *workbook) eventColumns() []column {
	var columns []column
	add := func(wanted bool, more ...column) {
		if wanted {
			columns = append(columns, more...)
		}
	}
	add(w.overview, column{"Partner", 20, false})
	add(len(w.keyWidths) == 0, column{"Event ID", idWidth(0), false})
	for i, width := range w.keyWidths {
		add(len(w.keyWidths) == 1, column{"Event ID", idWidth(width), false})
		add(len(w.keyWidths) > 1, column{fmt.Sprint("Event ID, part ", i+1), idWidth(width), false})
	}
	add(true, reasonColumn)
	for _, side := range []string{"Sender's ", "Receiver's "} {
		add(true, column{side + "time", 26, false}, column{side + "status", 13, false}, column{side + "amount", 14, true}, column{side + "currency", 13, false})
	}
	add(w.copies, column{"Receiver's copies", 12, true})
	add(w.clickIDs, column{"Sender's click ID", 26, false}, column{"Receiver's click ID", 26, false})
	add(w.otherIDs, column{"ID on the other side", 26, false})
	add(w.deliveries, column{"Delivery", 44, false}, column{"Attempts", 12, true}, column{"Last attempt", 26, false}, column{"Last answer", 12, false})
	add(w.deliveries && w.overview, column{"Last error", 30, false})
	for i := range w.entries {
		name := fmt.Sprintf("Difference %d: ", i+1)
		add(true, column{name + "summary line", 15, true}, column{name + "kind", 18, false}, column{name + "events", 15, true}, column{name + "amount", 15, true})
	}
	return columns
}

// idWidth shows an ID up to the length of a UUID.
func idWidth(longest int) float64 { return float64(min(max(longest, 10), 38) + 4) }

// eventCells fills the columns before the entries.
func (e *eventSheets) eventCells(d *report.Dispute) row {
	cells := make(row, 0, len(e.columns))
	if e.overview {
		cells = append(cells, e.text(orNone(d.Value)))
	}
	for _, part := range d.Key {
		cells = append(cells, e.text(part))
	}
	cells = append(cells, make(row, max(len(e.keyWidths), 1)-len(d.Key))...)
	cells = append(cells, e.text(reason(d)))
	cells = append(cells, e.stateCells(d.States.Sender)...)
	cells = append(cells, e.stateCells(d.States.Receiver)...)
	if e.copies {
		cells = append(cells, nil)
		if d.Copies > 1 {
			cells[len(cells)-1] = e.count(int64(d.Copies))
		}
	}
	if e.clickIDs {
		cells = append(cells, e.text(clickID(d.States.Sender)), e.text(clickID(d.States.Receiver)))
	}
	if e.otherIDs {
		cells = append(cells, e.text(d.OtherID))
	}
	if e.deliveries {
		cells = append(cells, e.deliveryCells(d.Delivery)...)
	}
	return cells
}

func (w *workbook) stateCells(state *report.EventState) row {
	if state == nil {
		return make(row, 4)
	}
	cells := row{w.date(state.OccurredAt), w.text(state.Status), nil, w.text(state.Currency)}
	if state.Minor.Valid {
		cells[2] = w.money(state.Currency, state.Minor.Decimal)
	}
	return cells
}

// deliveryCells keeps the error's text from a partner, since it can name the sender's hosts and keys.
func (w *workbook) deliveryCells(d *recon.Delivery) row {
	cells := make(row, 5)
	if d != nil {
		cells = row{w.text(deliveryWords[d.Class]), w.count(int64(d.Attempts)), w.date(d.Last.At), w.text(d.Last.Answer), w.text(d.Last.Error)}
	}
	if !w.overview {
		return cells[:4]
	}
	return cells
}
