package automationcmd

// Forecast is the command `dakik forecast`.
type Forecast struct{}
