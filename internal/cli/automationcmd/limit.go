package automationcmd

// Limit is the command `dakik limit`.
type Limit struct{}
