package main

import (
	"bytes"
	"cmp"
	"flag"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"whrecon/internal/recon"
	"whrecon/internal/testenv/browser"
)

var picture = flag.String("picture", "", "a file for a PNG of the top of the demo day's report.html")

// checkDemoPage looks at the export that the kept demo's commands have made.
func checkDemoPage(t *testing.T, export string) {
	t.Helper()
	const desktop, phone = 1060, 360
	tab, report := browser.Start(t), decode(t, readFile(t, filepath.Join(export, "report.json")))
	for _, width := range []int64{phone, desktop} {
		tab.Open(t, filepath.Join(export, "report.html"), width)
		contains(t, tab.Text(t, "#verdict"), "The records differ", fmt.Sprint(report.Findings[recon.Missing], " missing"))
		contains(t, tab.Text(t, "#heat"), "deposit/DE")
		for _, cause := range report.Causes {
			contains(t, tab.Text(t, "#causes"), cause.Summary, cause.Safeguard)
		}
		if pixels := tab.Overflow(t); pixels > 0 {
			t.Errorf("the page is %d pixels wider than a window of %d", pixels, width)
		}
	}
	if *picture != "" {
		height := browser.Run(t, tab, chromedp.Evaluate[int64](`Math.ceil(document.querySelector("#heat").getBoundingClientRect().bottom) + 20`))
		browser.Run(t, tab, chromedp.EmulateViewport(desktop, height))
		if err := os.WriteFile(*picture, paletted(t, browser.Run(t, tab, chromedp.CaptureScreenshot())), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

// paletted keeps a screenshot's 256 commonest colours, which makes the file much smaller.
func paletted(t *testing.T, screenshot []byte) []byte {
	t.Helper()
	full, err := png.Decode(bytes.NewReader(screenshot))
	if err != nil {
		t.Fatal(err)
	}
	pixels := map[color.Color]int{}
	for y := range full.Bounds().Dy() {
		for x := range full.Bounds().Dx() {
			pixels[full.At(x, y)]++
		}
	}
	colours := slices.SortedFunc(maps.Keys(pixels), func(a, b color.Color) int {
		return cmp.Or(pixels[b]-pixels[a], cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)))
	})
	small := image.NewPaletted(full.Bounds(), colours[:min(len(colours), 256)])
	draw.Draw(small, small.Rect, full, image.Point{}, draw.Src)
	var file bytes.Buffer
	if err := (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&file, small); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}
