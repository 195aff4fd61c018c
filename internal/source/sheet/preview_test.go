package sheet

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"whrecon/internal/config"
)

func TestEachSheetWithCellsHasAPreview(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range []string{"June", "July"} {
		_, err := book.NewSheet(name)
		check(err)
		check(book.SetSheetRow(name, "A1", &[]string{"Report", name}))
		check(book.SetSheetRow(name, "A2", &[]string{"Order", "When", "Paid"}))
		check(book.SetCellStr(name, "A3", name+"-1"))
		check(book.SetCellValue(name, "B3", time.Date(2026, 7, 3, 10, 0, 5, 0, time.UTC)))
		check(book.SetCellValue(name, "C3", 1.234))
		check(book.SetSheetRow(name, "A4", &[]string{"Total", "", "1.234"}))
	}
	check(book.SaveAs(path))
	options := Options{Conf: config.Side{File: &config.File{}}, Zone: time.UTC, Scratch: t.TempDir()}
	got, err := Previews(t.Context(), []Input{{Name: "book.xlsx", Path: path, Format: Workbook}}, options, nil)
	check(err)
	var want []Preview
	for _, name := range []string{"June", "July"} {
		want = append(want, Preview{Sheet: name, Header: []string{"Order", "When", "Paid"},
			Rows: [][]Cell{{{Text: name + "-1"}, {Text: "2026-07-03 10:00:05"}, {Text: "1.234", Machine: true}}}})
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
