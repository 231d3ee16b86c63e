package column

import "time"

// News is what a notice tells an approver. One of its fields is set.
type News struct {
	AutoApprove *Switch     `json:"auto_approve,omitempty"`
	Alert       *Alert      `json:"alert,omitempty"`
	PartlySent  *PartlySent `json:"partly_sent,omitempty"`
	// Reminder says that days wait for approval. Which ones is looked up as it is sent.
	Reminder bool `json:"reminder,omitempty"`
}

// PartlySent says that a day has ended with rejected or unknown mails.
type PartlySent struct {
	Date     time.Time `json:"date"`
	Sent     int32     `json:"sent"`
	Rejected int32     `json:"rejected"`
	Unknown  int32     `json:"unknown"`
}

// Switch says who turned a setting on or off.
type Switch struct {
	On bool   `json:"on"`
	By string `json:"by"`
}

// Alert says that a duty keeps failing.
type Alert struct {
	Duty     string    `json:"duty"`
	Failures int32     `json:"failures"`
	Since    time.Time `json:"since"`
	Cause    string    `json:"cause"`
}
