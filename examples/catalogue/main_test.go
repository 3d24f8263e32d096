package main

func Example() {
	main()
	// Output:
	// "RUNN" up to 150: 4 found, by brand [{Ridge 2} {Stride 2}]
	//    12  Running socks
	//    95  Road running shoes, wide fit
	//   120  Trail running shoes
	// "running sho" up to 100: 2 found, by brand [{Ridge 1} {Stride 1}]
	//    49  Last year's running shoes
	//    95  Road running shoes, wide fit
}
