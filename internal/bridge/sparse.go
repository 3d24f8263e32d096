package bridge

// SparseBitmaps are the methods of sparse.Bitmaps that have commands.
type SparseBitmaps interface {
	Add(key string, ids ...uint64) (int, error)
	Remove(key string, ids ...uint64) (int, error)
	AddRange(key string, first, last uint64) (uint64, error)
	RemoveRange(key string, first, last uint64) (uint64, error)
	Contains(key string, id uint64) (bool, error)
	Count(key string) (uint64, error)
	Rank(key string, id uint64) (uint64, error)
	Range(key string, first, last uint64, limit int) ([]uint64, error)
}

// Sparse is nil unless the program links package sparse. Through it the log and
// the server run that package's commands without linking its library.
var Sparse func(Tx) SparseBitmaps
