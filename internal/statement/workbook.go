package statement

import (
	"archive/zip"
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"github.com/xuri/excelize/v2"
)

const (
	summarySheet = "Summary"
	headFill     = "E4E9F0"
	paperA4      = 9
	// printedWidth is how many characters can still be read across a page.
	printedWidth = 200
)

// workbook is a view on its way into a file. Each has an excelize.File of its own, so none shares strings or styles.
type workbook struct {
	*view
	file   *excelize.File
	styles map[look]int
	// err is the first error, which spares every cell a check.
	err error
}

func (w *workbook) keep(err error) { w.err = cmp.Or(w.err, err) }

func (v *view) writeWorkbook(ctx context.Context, to io.Writer) error {
	w := &workbook{view: v, file: excelize.NewFile(), styles: map[look]int{}}
	defer w.file.Close()
	made := v.statement.Now.UTC().Format(time.RFC3339)
	w.keep(w.file.SetDocProps(&excelize.DocProperties{Title: v.heading().Title, Creator: "whrecon", Created: made, Modified: made}))
	w.keep(w.file.SetSheetName(w.file.GetSheetName(0), summarySheet))
	// The events go first, since the summary's formulas must know where they are.
	sources, err := w.writeEvents(ctx)
	if err != nil {
		return err
	}
	if err := w.writeSummary(sources); err != nil {
		return err
	}
	if v.overview {
		if err := w.writePartners(); err != nil {
			return err
		}
	}
	// Left to itself, excelize builds the whole archive in memory.
	w.file.SetZipWriter(func(io.Writer) excelize.ZipWriter { return zip.NewWriter(to) })
	return w.file.Write(io.Discard)
}

// column is a table's column.
type column struct {
	name    string
	width   float64
	numeric bool
}

// sheet is written from the top down.
type sheet struct {
	*workbook
	stream *excelize.StreamWriter
	rows   int
}

// beginSheet starts a sheet that prints across A4, on a number of pages from left to right.
func (w *workbook) beginSheet(name string, columns []column, rows, pagesWide int) (*sheet, error) {
	// Some readers stop where the sheet says that it ends.
	w.keep(w.file.SetSheetDimension(name, "A1:"+w.cellName(len(columns), rows)))
	w.keep(w.file.SetSheetProps(name, &excelize.SheetPropsOptions{FitToPage: new(true)}))
	w.keep(w.file.SetPageLayout(name, &excelize.PageLayoutOptions{
		Size: new(paperA4), Orientation: new("landscape"), FitToWidth: &pagesWide, FitToHeight: new(0),
	}))
	w.keep(w.file.SetHeaderFooter(name, &excelize.HeaderFooterOptions{OddFooter: "&L&A&RPage &P of &N"}))
	stream, err := w.file.NewStreamWriter(name)
	if err != nil {
		return nil, err
	}
	// excelize puts each new width first, and Excel wants them in order.
	for i := len(columns); i > 0; i-- {
		w.keep(stream.SetColWidth(i, i, columns[i-1].width))
	}
	return &sheet{workbook: w, stream: stream}, w.err
}

// beginList adds a sheet that is one table with filters. Its head and the columns that name a row stay in sight, also on paper.
func (w *workbook) beginList(name string, columns []column, naming, rows int) (*sheet, error) {
	if _, err := w.file.NewSheet(name); err != nil {
		return nil, err
	}
	area := "A1:" + w.cellName(len(columns), rows+1)
	w.keep(w.file.AutoFilter(name, area, nil))
	// Excel would offer to turn IDs into numbers, which spoils them.
	w.keep(w.file.AddIgnoredErrors(name, area, excelize.IgnoredErrorsNumberStoredAsText))
	titles := fmt.Sprintf("'%s'!$A:$%s,'%[1]s'!$1:$1", name, w.columnName(naming))
	w.keep(w.file.SetDefinedName(&excelize.DefinedName{Name: "_xlnm.Print_Titles", RefersTo: titles, Scope: name}))
	width := 0.0
	for _, c := range columns {
		width += c.width
	}
	s, err := w.beginSheet(name, columns, rows+1, int(width/printedWidth)+1)
	if err != nil {
		return nil, err
	}
	w.keep(s.stream.SetPanes(&excelize.Panes{Freeze: true, XSplit: naming, YSplit: 1, TopLeftCell: w.cellName(naming+1, 2), ActivePane: "bottomRight"}))
	s.head(columns)
	return s, w.err
}

func (s *sheet) head(columns []column) {
	cells := make(row, len(columns))
	for i, c := range columns {
		l := look{format: textFormat, align: "left", fill: headFill, bold: true, wrap: true}
		if c.numeric {
			l.align = "right"
		}
		cells[i] = s.styled(c.name, l)
	}
	s.write(cells, excelize.RowOpts{Height: 32})
}

func (s *sheet) write(cells row, options ...excelize.RowOpts) {
	s.rows++
	s.keep(s.stream.SetRow(s.cellName(1, s.rows), cells, options...))
}

func (s *sheet) end() error {
	s.keep(s.stream.Flush())
	return s.err
}

func (w *workbook) cellName(column, row int) string {
	name, err := excelize.CoordinatesToCellName(column, row)
	w.keep(err)
	return name
}

func (w *workbook) columnName(column int) string {
	name, err := excelize.ColumnNumberToName(column)
	w.keep(err)
	return name
}

// writePartners says where each partner's files are, since a folder's name is not always the value.
func (w *workbook) writePartners() error {
	columns := []column{{"Partner", 36, false}, {"Folder", 44, false}, {"Disputed events", 18, true}}
	s, err := w.beginList("Partners", columns, 1, len(w.partners))
	if err != nil {
		return err
	}
	for _, p := range w.partners {
		s.write(row{w.text(orNone(p.value)), w.text(p.folder), w.count(int64(p.disputes))})
	}
	return s.end()
}
