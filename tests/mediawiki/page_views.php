<?php
// Stands in for the PageViewInfo extension, which Debian lacks. Like it, this tells of five pages a request.
// $views gives each title's views a day.

class StandInPageViews extends ApiQueryBase {
	public static array $views;

	public function __construct( $query, $name ) {
		parent::__construct( $query, $name, 'pvip' );
	}

	public function getAllowedParams() {
		return [ 'days' => 60, 'continue' => 0 ];
	}

	public function execute() {
		[ 'days' => $days, 'continue' => $done ] = $this->extractRequestParams();
		$titles = $this->getPageSet()->getGoodTitles();
		foreach ( array_slice( $titles, $done, 5, true ) as $id => $title ) {
			$dates = array_map( static fn ( $ago ) => gmdate( 'Y-m-d', time() - $ago * 86400 ), range( $days, 1 ) );
			$this->addPageSubItems( $id, array_fill_keys( $dates, self::$views[$title->getPrefixedText()] ?? null ) );
		}
		if ( $done + 5 < count( $titles ) ) {
			$this->setContinueEnumParameter( 'continue', $done + 5 );
		}
	}
}

class StandInMostViewed extends ApiQueryBase {
	public function execute() {
		arsort( StandInPageViews::$views );
		foreach ( StandInPageViews::$views as $name => $count ) {
			$row = [ 'count' => $count ];
			self::addTitleInfo( $row, Title::newFromText( $name ) );
			$this->getResult()->addValue( [ 'query', 'mostviewed' ], null, $row );
		}
	}
}

StandInPageViews::$views = $views;
$wgAPIPropModules['pageviews'] = StandInPageViews::class;
$wgAPIListModules['mostviewed'] = StandInMostViewed::class;
$wgHooks['APIQuerySiteInfoGeneralInfo'][] = static function ( $module, &$general ) {
	$general['pageviewservice-supported-metrics'] = [ 'pageviews' => [ 'pageviews' => true ] ];
};
