package automationcmd

// Adjustment is the command `dakik adjustment`.
type Adjustment struct{}
