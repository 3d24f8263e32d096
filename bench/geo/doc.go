// Package geo times inred's geo index beside tidwall/rtree.
package geo
