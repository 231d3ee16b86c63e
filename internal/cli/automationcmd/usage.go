package automationcmd

// Usage is the command `dakik usage`.
type Usage struct{}
