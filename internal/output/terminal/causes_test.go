package terminal

import (
	"strings"
	"testing"

	"whrecon/internal/output/outputtest"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

func TestFiveCausesFitAScreen(t *testing.T) {
	if lines := strings.Count(draw(t, outputtest.ManyCauses(), false), "\n"); lines > 50 {
		t.Errorf("%d lines", lines)
	}
}

func TestOnlyTheLargestCausesAreDrawn(t *testing.T) {
	r := outputtest.Explained()
	for range 10 {
		r.Causes = append(r.Causes, outputtest.Cause(report.RateLimited, 1, true, strings.Repeat("word ", 100)))
	}
	text := draw(t, r, false)
	if strings.Count(text, "rate limited:") != 3 || strings.Count(text, "…") != 3 || !strings.Contains(text, "and 7 more;") {
		t.Errorf("want five causes with their summaries cut:\n%s", text)
	}
}

func TestSafeToSendAgainNeverContradictsACause(t *testing.T) {
	dropped, accepted := outputtest.Explained(), outputtest.Explained()
	dropped.Causes[0] = outputtest.Cause(report.SegmentDropped, 20, false, "")
	accepted.Delivery.Classes[recon.Accepted] = 1
	for r, want := range map[*report.Report]bool{outputtest.Explained(): true, dropped: false, accepted: false} {
		if text := draw(t, r, false); strings.Contains(text, "safe to send again") != want {
			t.Errorf("want safe to be %t in:\n%s", want, text)
		}
	}
}

func TestCausesCannotDriveTheTerminal(t *testing.T) {
	if text := draw(t, outputtest.Planted("\x1b[2J\u202e\a"), false); strings.ContainsAny(text, "\x1b\u202e\a") {
		t.Errorf("raw control characters in %q", text)
	}
}

func TestConfigOfACauseIsWholeAndEscaped(t *testing.T) {
	r, sql := outputtest.Explained(), strings.Repeat("lower( ", 30)
	cause := outputtest.Cause(report.ValueSpelling, 1, false, "")
	cause.Role, cause.Config = recon.Geo, []report.ConfigLine{{Under: "receiver.columns", Text: "geo: " + sql + "\x1b"}}
	r.Causes = []report.Cause{cause}
	text := draw(t, r, false)
	for _, want := range []string{"different spelling of geo", "under receiver.columns:", "geo: " + sql + `\x1b`} {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%s", want, text)
		}
	}
}
