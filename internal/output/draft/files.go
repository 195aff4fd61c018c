package draft

import (
	"fmt"
	"strings"

	"whrecon/internal/output/format"
	"whrecon/internal/recon"
	"whrecon/internal/setup/guess"
)

// File is a side that is kept in files.
type File struct {
	// Path is as the config must have it, and Label as it was typed.
	Path, Label string
	// Given are the settings that flags gave.
	Given []guess.Setting
}

// HasFile reports whether a side is a file.
func (d Config) HasFile() bool { return d.Files.Sender != nil || d.Files.Receiver != nil }

// HasTable reports whether a side is a table.
func (d Config) HasTable() bool { return d.Files.Sender == nil || d.Files.Receiver == nil }

// Label names a side's table or file.
func (d Config) Label(side recon.Side) string {
	if file := *d.Files.Of(side); file != nil {
		return file.Label
	}
	return d.Tables.Of(side).String()
}

// Basis says what the guesses rest on.
func (d Config) Basis() string {
	switch {
	case !d.HasFile():
		return "Each guess uses only a column's name and type."
	case d.Matches == 0:
		return "No event was found on both sides, so each guess uses only a side's own names and values."
	default:
		return "The guesses use names, values and " + format.Counted(uint64(d.Matches), "event") + " found on both sides."
	}
}

func (f *yamlFile) file(file File, guessed []guess.Setting) {
	f.line(3, "file: "+format.YAMLText(file.Path), "")
	for _, s := range file.Given {
		f.line(3, settingText(s), "")
	}
	for _, s := range guessed {
		f.comment(3, whySet(s))
		f.line(3, settingText(s), "guess")
	}
}

func settingText(s guess.Setting) string {
	if s.Key == "header" {
		return s.Key + ": " + format.YAMLList(s.Values)
	}
	return s.Key + ": " + format.YAMLText(s.Values[0])
}

func whySet(s guess.Setting) string {
	switch {
	case s.Why == guess.ZoneOffset:
		text := "In this zone, most events have the other side's time."
		if strings.HasPrefix(s.Values[0], "Etc/") {
			text += " It is a fixed offset, with its sign reversed; if the clocks change in summer, name the place."
		}
		if len(s.Others) > 0 {
			text += " These fit too: " + format.SomeOf(s.Others, 4) + "."
		}
		return text
	case s.Why == guess.SharedIDs && s.Key == "trim":
		return "IDs have space around them, and the other side has them without it."
	default:
		return map[guess.Evidence]string{
			guess.OwnValues:      "The column's own values show this.",
			guess.MatchingEvents: "Only with this do most events agree with the other side's.",
			guess.ZoneNames:      "The times end in this zone's abbreviations.",
			guess.SharedIDs:      "No other sheet has the other side's IDs.",
			guess.NoHeader:       "The first row is data, so the columns are named by their places.",
		}[s.Why]
	}
}

// Settings lists those that were guessed, each with its reason.
func (d Config) Settings() (lines []string) {
	for _, side := range recon.BothSides {
		for _, s := range d.Sides.Of(side).Settings {
			lines = append(lines, format.Escape(fmt.Sprintf("The %s's %s. %s", side, settingText(s), whySet(s))))
		}
	}
	return lines
}
