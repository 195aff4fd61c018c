package report

import "whrecon/internal/recon"

// Checked returns the hours of a closed summary, in the grid's order. Their text is spelled as the store will spell it.
func (s *Summary) Checked() []CheckedHour {
	hours := make([]CheckedHour, len(s.report.Hours))
	for i, summary := range s.report.Hours {
		h := *s.hour(recon.Hour(i))
		h.Hour, h.Rows, h.Fingerprints, h.InFlight = summary.Hour, summary.Rows, summary.Fingerprints, summary.InFlight
		h.AtStake = recon.SpelledKeys(h.AtStake)
		h.Open = h.InFlight > 0 && s.report.Unseen > 0
		hours[i] = h
	}
	return hours
}
