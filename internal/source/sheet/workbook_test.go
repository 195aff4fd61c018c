package sheet

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// stored is a number cell's text in the file.
type stored string

type grid [][]any

// book has the sheets S1, S2 and so on.
func book(t *testing.T, from1904 bool, sheets ...grid) files {
	t.Helper()
	f := excelize.NewFile()
	must(t, f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}))
	for i, rows := range sheets {
		name := "S" + strconv.Itoa(i+1)
		_, err := f.NewSheet(name)
		must(t, err)
		for y, row := range rows {
			for x, value := range row {
				cell := fmt.Sprintf("%c%d", 'A'+x, y+1)
				if number, ok := value.(stored); ok {
					must(t, f.SetCellDefault(name, cell, string(number)))
				} else {
					must(t, f.SetCellValue(name, cell, value))
				}
			}
		}
	}
	content, err := f.WriteToBuffer()
	must(t, err)
	return files{"a.xlsx": content.String()}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// edited rewrites the first sheet that book was given.
func edited(t *testing.T, workbook files, edit func(string) string) files {
	t.Helper()
	return repacked(t, workbook, func(name, content string) (string, string) {
		if name == "xl/worksheets/sheet2.xml" {
			content = edit(content)
		}
		return name, content
	})
}

// atRoot takes the parts out of Excel's folder.
func atRoot(name, content string) (string, string) {
	return strings.TrimPrefix(name, "xl/"), strings.ReplaceAll(content, "xl/", "")
}

func repacked(t *testing.T, workbook files, change func(name, content string) (string, string)) files {
	t.Helper()
	from, err := zip.NewReader(strings.NewReader(workbook["a.xlsx"]), int64(len(workbook["a.xlsx"])))
	must(t, err)
	var b bytes.Buffer
	to := zip.NewWriter(&b)
	for _, member := range from.File {
		r, err := member.Open()
		must(t, err)
		content, err := io.ReadAll(r)
		must(t, err)
		name, changed := change(member.Name, string(content))
		w, err := to.Create(name)
		must(t, err)
		_, err = io.WriteString(w, changed)
		must(t, err)
	}
	must(t, to.Close())
	return files{"a.xlsx": b.String()}
}

func oversized(t *testing.T) files {
	t.Helper()
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	_, err := w.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: maxWorkbook + 1})
	must(t, err)
	must(t, w.Close())
	return files{"a.xlsx": b.String()}
}

func TestWorkbooks(t *testing.T) {
	at := time.Date(2026, 7, 31, 23, 59, 59, 250e6, time.UTC)
	const spelled = "|2026-07-31 23:59:59.25|"
	head := []any{"Event ID", "occurred_at", "amount"}
	one := func(id, amount any) grid { return grid{head, {id, at, amount}} }
	three := book(t, false, grid{head, {"a", at, 1}, {"b", at, 2}, {"c", at, 3}})
	for _, e := range []example{
		{
			name: "cells as they are stored", files: book(t, false, grid{{"Read me"}}, grid{
				{"July"}, {}, head, {"007", at, stored("19.989999999999998"), "a remark"}, {123456789012345, at, 1.234}, {},
				{"123456789012345000", "31.07.2026 23:59:59.25", "1 234,5"}, {stored("1.23456789E8"), at}, {"Total", nil, 1255.724},
			}),
			rows:  []string{"007" + spelled + "19.99", "123456789012345" + spelled + "1.234", "123456789012345000" + spelled + "1234.5", "123456789" + spelled},
			words: words(`lack of the headers: a.xlsx sheet "S1"`, `totals: a.xlsx sheet "S2" row 9`),
		},
		{name: "the calendar of 1904", files: book(t, true, one("a", 1)), rows: []string{"a" + spelled + "1"}},
		{
			name: "a version that is a date", files: book(t, false, grid{{"event_id", "occurred_at", "status_version"}, {"a", at, at.Truncate(24 * time.Hour)}}),
			rows: []string{"a" + spelled + "1785456000000000000"},
		},
		{name: "a version that is not", files: book(t, false, grid{{"event_id", "occurred_at", "status_version"}, {"a", at, 46234}}), rows: []string{"a" + spelled + "46234"}},
		{
			name: "SQL sees a date as text", keys: `columns: {occurred_at: "toDateTime64(day, 3)"}`,
			files: book(t, false, grid{{"event_id", "Day", "amount"}, {"a", at, 46234}}), rows: []string{"a" + spelled + "46234"},
		},
		{
			name: "parts outside Excel's folder", rows: []string{"a" + spelled + "1785456000000000000"},
			files: repacked(t, book(t, false, grid{{"event_id", "occurred_at", "status_version"}, {"a", at, at.Truncate(24 * time.Hour)}}), atRoot),
		},
		{
			name: "a date and a time apart", keys: "columns: {occurred_at: [Day, Time]}", rows: []string{"a|2026-07-31 18:00:00", "b|2026-07-31 00:00:00"},
			files: book(t, false, grid{{"event_id", "Day", "Time"}, {"a", 46234, 0.75}, {"b", 46234, 0}}),
		},
		{name: "no header", keys: "header: [event_id, occurred_at]", files: book(t, false, grid{{"a", at, 1}}), rows: []string{"a|2026-07-31 23:59:59.25"}},
		{name: "a footer, and NULL", files: book(t, false, grid{append(head, "geo"), {"a", at, 1, "NULL"}, {"Rows", 1}}), rows: []string{"a" + spelled + "1|"}, words: words("footer")},
		{name: "a named sheet", keys: "sheet: s2", files: book(t, false, one("a", 1), one("b", 2)), rows: []string{"b" + spelled + "2"}},
		{name: "all sheets", keys: "sheet: '*'", files: book(t, false, one("a", 1), one("b", 2)), rows: []string{"a" + spelled + "1", "b" + spelled + "2"}},
		{name: "several sheets", files: book(t, false, one("a", 1), one("b", 2)), words: words(`"S1", "S2"`, "sheet: NAME")},
		{name: "no such sheet", keys: "sheet: July", files: three, words: words(`"July"`, `"S1"`)},
		{name: "a rounded ID", files: book(t, false, one(stored("1.23456789012345E+17"), 1)), words: words(`sheet "S1" row 2`, "as text")},
		{name: "a rounded ID in full", files: book(t, false, one(stored("1234567890123450"), 1)), words: words("row 2", "as text")},
		{name: "text that may be thousands", files: book(t, false, append(one("a", 12.5), []any{"b", at, "1.234"})), words: words("row 3", "decimal")},
		{name: "a cut file", files: files{"a.xlsx": three["a.xlsx"][:2000]}, words: words("cut short")},
		{name: "a cut sheet", files: edited(t, three, func(xml string) string { return strings.Split(xml, `<row r="4"`)[0] }), words: words("damaged")},
		{name: "a broken sheet", files: edited(t, three, func(xml string) string { return strings.Replace(xml, `<row r="3"`, `<<row r="3"`, 1) }), words: words("damaged")},
		{name: "too large", files: oversized(t), words: words("256 MiB", "CSV")},
	} {
		e.check(t)
	}
}
