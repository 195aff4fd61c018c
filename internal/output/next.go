package output

import (
	"slices"
	"strings"
	"time"
	"unicode"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/report"
)

// Suggestion is a command worth typing, and what for.
type Suggestion struct {
	Purpose string
	Command []string
}

// Invocation is what a report does not record about the command that made it.
type Invocation struct {
	Program string
	// Config is empty when the default file was used.
	Config string
	// NowGiven says that the report's Now came from a flag.
	NowGiven bool
	// Out is where a drill was exported, if anywhere.
	Out string
	// Files are the flags that gave files, and NoConfig says that they gave the whole pair.
	Files    []string
	NoConfig bool
}

// Command starts one that reads the same config.
func (in Invocation) Command(words ...string) []string {
	words = append([]string{in.Program}, words...)
	if in.Config != "" {
		words = append(words, "--config", in.Config)
	}
	return words
}

// Next returns what to do about a report, if anything.
func (in Invocation) Next(rep *report.Report, zone *time.Location) []Suggestion {
	c := format.Clock{Zone: zone, Window: rep.Window.Window}
	drill := in.Command("drill", rep.Pair)
	if in.NoConfig {
		drill = in.Command("drill")
	}
	drill = slices.Concat(drill, in.Files, c.WindowFlags())
	only, now := onlyFlags(rep.Only), in.nowFlags(rep.Now, zone)
	switch {
	case rep.Verdict == report.Differs && rep.Files == nil:
		out := []string{"--out", folderName(rep.Pair) + "-" + c.Label()}
		return []Suggestion{{"Export every finding, and a report to share", slices.Concat(drill, only, now, out)}}
	// redeliver reads the config's sides, not those that flags gave.
	case in.Out != "" && len(in.Files) == 0 && rep.Findings[recon.Missing]+rep.Findings[recon.Unproven]+rep.Mismatches[recon.Stale] > 0:
		return []Suggestion{{"See what can be sent again; this sends nothing", append(in.Command("redeliver", in.Out), now...)}}
	case rep.Verdict == report.Differs:
		return []Suggestion{{"After you fix the cause, check again", slices.Concat(drill, only)}}
	case rep.Verdict == report.Open && !rep.WatermarkBasis.FileWritten.IsZero():
		return []Suggestion{{"Check again with a file that was written later", slices.Concat(drill, only)}}
	case rep.Verdict == report.Open:
		return []Suggestion{{"Check again later", slices.Concat(drill, only)}}
	case rep.Verdict == report.NoData && only != nil:
		return []Suggestion{{"Values are matched exactly; try without --only", slices.Concat(drill, now)}}
	case rep.Verdict == report.NoData:
		return []Suggestion{{"If rows were expected, see which tables and filters were read", slices.Concat(drill, now, []string{"--sql"})}}
	default:
		return nil
	}
}

func onlyFlags(filters []recon.Filter) (flags []string) {
	for _, filter := range filters {
		for _, v := range filter.Values {
			flags = append(flags, "--only", string(filter.Dimension)+"="+v)
		}
	}
	return flags
}

// nowFlags repeats --now, if it was given.
func (in Invocation) nowFlags(now time.Time, zone *time.Location) []string {
	if !in.NowGiven {
		return nil
	}
	return []string{"--now", now.In(zone).Format(time.RFC3339Nano)}
}

func folderName(pair string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' {
			return r
		}
		return '_'
	}, pair)
}
