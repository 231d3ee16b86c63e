package column

import "time"

// News is what a notice tells an approver. One of its fields is set.
type News struct {
	AutoApprove *Switch `json:"auto_approve,omitempty"`
	Alert       *Alert  `json:"alert,omitempty"`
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
