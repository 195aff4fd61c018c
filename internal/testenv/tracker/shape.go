package tracker

// Shape is how the two sides store what happened.
type Shape struct {
	Sender, Receiver Table
	Dating           Dating
	// Redated means that an update has the time of the change, not of the purchase.
	Redated  bool
	Versions Versions
	IDs      IDStyle
	Clicks   Clicks
	Payloads Payloads
	Sharing  Sharing
	// Custom gives the pair a role of each kind.
	Custom bool
	// Tolerance is in minor units. The tracker rounds money by up to as much.
	Tolerance int64
}

// Dating is what the tracker stores as occurred_at.
type Dating string

const (
	ByEvent   Dating = "event time"
	ByArrival Dating = "arrival time"
	ByClick   Dating = "click time"
)

// Versions is what the sides store as status_version.
type Versions string

const (
	SharedVersion Versions = "shared version"
	OwnVersions   Versions = "each side's updated-at"
	SenderVersion Versions = "sender's version only"
	NoVersion     Versions = "no version"
)

// IDStyle is the form of the sender's IDs.
type IDStyle string

const (
	Numbers IDStyle = "numeric IDs"
	Words   IDStyle = "text IDs"
	UUIDs   IDStyle = "UUIDs"
)

// Clicks is what the sides store as click_id.
type Clicks string

const (
	RealClicks Clicks = "click IDs"
	// MacroClicks gives about half of the events an unexpanded macro.
	MacroClicks Clicks = "click IDs and a macro"
	NoClicks    Clicks = "no click IDs"
)

// Payloads is what the sides store as payload_hash.
type Payloads string

const (
	RealPayloads  Payloads = "payload hashes"
	EmptyPayloads Payloads = "hashes of an empty body"
	NoPayloads    Payloads = "no payload hashes"
)

// Sharing is which tables also hold other partners' events.
type Sharing string

const (
	Unshared       Sharing = "one partner"
	ReceiverShared Sharing = "partners share the receiver"
	BothShared     Sharing = "partners share both tables"
)

func drawShape(d dice) Shape {
	s := Shape{
		Dating:   pick(d, ByEvent, ByEvent, ByArrival, ByClick),
		Redated:  d.chance(0.3),
		Versions: pick(d, SharedVersion, SharedVersion, SharedVersion, OwnVersions, SenderVersion, NoVersion, NoVersion),
		IDs:      pick(d, Numbers, Words, UUIDs),
		Clicks:   pick(d, RealClicks, RealClicks, MacroClicks, NoClicks),
		Payloads: pick(d, RealPayloads, RealPayloads, EmptyPayloads, NoPayloads, NoPayloads),
		Sharing:  pick(d, Unshared, Unshared, ReceiverShared, BothShared),
	}
	s.Sender = drawTable(d, s.Versions, 0.6)
	s.Receiver = drawReceiver(d, s)
	return s
}
