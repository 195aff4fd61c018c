package html

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"whrecon/internal/recon"
)

const (
	// heatHours is the most hours that fit across a page: a day on which clocks go back.
	heatHours = 25
	// heatDays is the most columns of days. Their larger figures need two bands of bandWidth.
	heatDays  = 31
	bandWidth = 16
)

// worstDayNames are the days of a long window that are also drawn by the hour.
var worstDayNames = []string{"The worst", "The second worst", "The third worst"}

// heatMap is a table of findings by time and segment.
type heatMap struct {
	Caption, Unit string
	Columns       []heatCell
	Rows          []heatRow
}

type heatRow struct {
	Name, Class string
	Cells       []heatCell
}

// heatColumn is some consecutive hours.
type heatColumn struct {
	label string
	hours []time.Time
}

// heatMaps draws a short window by the hour. A long one is drawn by the day,
// followed by the hours of its worst days.
func (v pageBuilder) heatMaps() []heatMap {
	if v.Affected == 0 || len(v.Hours) == 0 {
		return nil
	}
	hourGrid := recon.NewGrid(v.Window.Window, v.Clock.Zone)
	var hours []time.Time
	for _, hour := range hourGrid.Hours() {
		hours = append(hours, hourGrid.StartOf(hour))
	}
	lines := v.heatLines()
	if len(hours) <= heatHours {
		return []heatMap{v.heatMap("", "Hour", v.hourColumns(hours), lines)}
	}

	days := v.days(hours)
	size := (len(days) + heatDays - 1) / heatDays
	var columns []heatColumn
	for run := range slices.Chunk(days, size) {
		columns = append(columns, heatColumn{run[0][0].In(v.Clock.Zone).Format("Jan 2"), slices.Concat(run...)})
	}
	caption := "By day"
	if size > 1 {
		caption = fmt.Sprintf("By %d days", size)
	}
	maps := v.heatMap(caption, "Day", columns, lines).bands()

	all := lines[len(lines)-1]
	slices.SortStableFunc(days, func(a, b []time.Time) int { return cmp.Compare(all.over(b).Affected, all.over(a).Affected) })
	for i, day := range days[:min(len(days), len(worstDayNames))] {
		if all.over(day).Affected > 0 {
			caption := worstDayNames[i] + " day, " + day[0].In(v.Clock.Zone).Format(time.DateOnly) + ", by hour"
			maps = append(maps, v.heatMap(caption, "Hour", v.hourColumns(day), lines))
		}
	}
	return maps
}

// bands splits a map that is too wide, keeping its scale. A band has the rows with a finding in it, and the sum.
func (m heatMap) bands() []heatMap {
	var bands []heatMap
	for from := 0; from < len(m.Columns); from += bandWidth {
		to := min(from+bandWidth, len(m.Columns))
		band := heatMap{Unit: m.Unit, Columns: m.Columns[from:to]}
		for _, row := range m.Rows {
			cells := row.Cells[from:to]
			if row.Class == "sum" || slices.ContainsFunc(cells, func(c heatCell) bool { return c.Missing+c.Others != "" }) {
				band.Rows = append(band.Rows, heatRow{row.Name, row.Class, cells})
			}
		}
		bands = append(bands, band)
	}
	bands[0].Caption = m.Caption
	return bands
}

func (v pageBuilder) days(hours []time.Time) [][]time.Time {
	var days [][]time.Time
	for i, hour := range hours {
		if i == 0 || !v.Clock.SameDay(hour, hours[i-1]) {
			days = append(days, nil)
		}
		days[len(days)-1] = append(days[len(days)-1], hour)
	}
	return days
}

func (v pageBuilder) hourColumns(hours []time.Time) []heatColumn {
	columns := make([]heatColumn, len(hours))
	for i, hour := range hours {
		layout := "15"
		if v.Clock.Repeated(hour) {
			layout = "15 MST"
		}
		columns[i] = heatColumn{hour.In(v.Clock.Zone).Format(layout), []time.Time{hour}}
	}
	return columns
}

func (v pageBuilder) heatMap(caption, unit string, columns []heatColumn, lines []heatLine) heatMap {
	m := heatMap{Caption: caption, Unit: unit}
	var worst uint64
	for _, column := range columns {
		var class string
		switch {
		case !column.hours[0].Before(v.Window.CheckedUntil):
			class = "quiet unchecked"
		case lines[len(lines)-1].over(column.hours).Affected == 0:
			class = "quiet"
		}
		m.Columns = append(m.Columns, heatCell{Missing: column.label, Class: class, Title: v.Clock.Full(column.hours[0])})
		for _, line := range lines[:len(lines)-1] {
			worst = max(worst, line.over(column.hours).Missing)
		}
	}
	for _, line := range lines {
		row, found := heatRow{Name: line.name, Class: line.class}, false
		for i, column := range columns {
			counts := line.over(column.hours)
			found = found || counts.Affected > 0
			row.Cells = append(row.Cells, shadedCell(counts, worst, m.Columns[i]))
		}
		if found {
			m.Rows = append(m.Rows, row)
		}
	}
	return m
}
