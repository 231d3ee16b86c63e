package schedule

import "math"

// These are the equations of NOAA's solar calculator, which come from Meeus's Astronomical Algorithms.

const (
	degree = math.Pi / 180

	// horizon is the altitude of the sun's centre when its upper edge is seen to touch the horizon: its radius of 16′,
	// and 34′ of refraction.
	horizon = -50.0 / 60 * degree

	j2000             = 946728000 // 2000-01-01T12:00:00Z
	secondsPerCentury = 36525 * secondsPerDay
	secondsPerDegree  = secondsPerDay / 360
	secondsPerHalfDay = secondsPerDay / 2
)

// solarPosition returns the sun's declination in radians, and how many seconds a sundial is ahead of mean time.
func solarPosition(instant int64) (declination, equationOfTime float64) {
	t := float64(instant-j2000) / secondsPerCentury

	meanLongitude := (280.46646 + t*(36000.76983+t*0.0003032)) * degree
	anomaly := (357.52911 + t*(35999.05029-t*0.0001537)) * degree
	eccentricity := 0.016708634 - t*(0.000042037+t*0.0000001267)
	sinNode, cosNode := math.Sincos((125.04 - 1934.136*t) * degree)
	sinAnomaly, sinTwoAnomalies := math.Sin(anomaly), math.Sin(2*anomaly)

	centre := sinAnomaly*(1.914602-t*(0.004817+t*0.000014)) + sinTwoAnomalies*(0.019993-t*0.000101) + math.Sin(3*anomaly)*0.000289
	longitude := meanLongitude + (centre-0.00569-0.00478*sinNode)*degree
	obliquity := (23 + (26+(21.448-t*(46.815+t*(0.00059-t*0.001813)))/60)/60 + 0.00256*cosNode) * degree

	y := math.Tan(obliquity/2) * math.Tan(obliquity/2)
	sinTwice, cosTwice := math.Sincos(2 * meanLongitude)
	ahead := y*sinTwice - 2*eccentricity*sinAnomaly + 4*eccentricity*y*sinAnomaly*cosTwice -
		y*y*sinTwice*cosTwice - 1.25*eccentricity*eccentricity*sinTwoAnomalies

	return math.Asin(math.Sin(obliquity) * math.Sin(longitude)), ahead / degree * secondsPerDegree
}

func (p Position) sunIsUp(instant int64) bool {
	declination, equationOfTime := solarPosition(instant)
	hourAngle := ((float64(instant%secondsPerDay)+equationOfTime)/secondsPerDegree + p.Longitude - 180) * degree

	sinLatitude, cosLatitude := math.Sincos(p.Latitude * degree)
	sinDeclination, cosDeclination := math.Sincos(declination)

	return sinLatitude*sinDeclination+cosLatitude*cosDeclination*math.Cos(hourAngle) > math.Sin(horizon)
}

// transit returns the solar midnight or noon of a number, which counts them from 1970. From one to the next the sun only
// climbs or only sinks, so it crosses the horizon once at most.
func (p Position) transit(number int64) int64 {
	mean := number*secondsPerHalfDay - int64(p.Longitude*secondsPerDegree)
	_, equationOfTime := solarPosition(mean)

	return mean - int64(equationOfTime)
}

// transitBefore returns the number of the last transit before an instant.
func (p Position) transitBefore(instant int64) int64 {
	number := floorDiv(instant+int64(p.Longitude*secondsPerDegree), secondsPerHalfDay) + 1
	for p.transit(number) >= instant {
		number--
	}

	return number
}
