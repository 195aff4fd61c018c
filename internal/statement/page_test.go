package statement

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"html"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"
)

func readPage(t *testing.T, folder ...string) string {
	t.Helper()
	page, err := os.ReadFile(filepath.Join(append(folder, PageName)...))
	must(t, err)
	return string(page)
}

func TestPageIsInertAndSaysWhatItLeavesOut(t *testing.T) {
	m := newMonth(t)
	m.differ("acme", "extra", nil, m.state("<i>", "<img src=x>", "1"), "<script>\x1b")
	for i := range pageDisputes {
		m.lose("acme", "1250", fmt.Sprint("id-", i))
	}
	page := readPage(t, m.publish(t), "acme")
	style := sha256.Sum256([]byte(regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(page)[1]))
	for _, want := range []string{
		"Statement for October 2026", `<script>\x1b`, ">-2,500.00<", ">id-198<", "the first 200 of 201",
		"default-src 'none'; style-src 'sha256-" + base64.StdEncoding.EncodeToString(style[:]),
	} {
		if !strings.Contains(html.UnescapeString(page), want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	for _, unwanted := range []string{"<script", "<img", "<i>", "id-199", "still open"} {
		if strings.Contains(page, unwanted) {
			t.Errorf("the page has %q", unwanted)
		}
	}
}

func TestOpenPeriodIsNeverFinal(t *testing.T) {
	m := newMonth(t)
	m.agree("acme", "EUR", "approved", 1, 100)
	m.Window.CheckedUntil = m.Window.End.Add(-time.Hour)
	dir := m.publish(t)
	rows, err := openWorkbook(t, dir, "acme").GetRows(summarySheet)
	must(t, err)
	for _, text := range []string{fmt.Sprint(rows), readPage(t, dir, "acme")} {
		if !strings.Contains(text, "still open. It was checked up to 2026-10-31 23:00") || !strings.Contains(text, "in dispute so far") {
			t.Errorf("an open period reads: %s", text)
		}
	}
}
