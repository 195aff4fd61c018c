package recon

// OtherPeriod is an event that both sides have, but whose state only one of them books in the window. It is no finding.
type OtherPeriod struct {
	// Side books the state in the window.
	Side Side
	// Rows has that side's last row in the window, and the other side's row outside it.
	Rows Sides[Row]
	// Earlier is the state that the other side has in the window, if it has one.
	Earlier *Row
}
