package recon

// Outstanding is the share of a pair's events that usually have yet to arrive, and do
// arrive later, by the whole hours since their hour ended. Past its end the share is 0.
type Outstanding []float64

// At returns the share for an hour of some age.
func (o Outstanding) At(age int) float64 {
	if age >= len(o) {
		return 0
	}
	return o[max(age, 0)]
}
